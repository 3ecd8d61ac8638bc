// Chooses one type for the values found at one place in every row of a JSON file.
import { Bool, Null } from "apache-arrow";
import { JSON_TYPE, listOf, structOf, TEXT } from "../../tables/column-types.ts";
import type { Stored } from "../build-data.ts";
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { Reading } from "../text/candidate.ts";
import { NumberCandidate } from "../text/number-candidate.ts";
import { JsonNumber, type Json } from "./json-parser.ts";

type Kind = "text" | "numbers" | "booleans" | "lists" | "objects";

/** JSON has no NaN or infinities, so `write` puts them in quotes. */
const nonFinite = /^(NaN|-?Infinity)$/;
/** Beyond this, the keys are surely data, and a column for each would take memory for rows times keys. */
export const maxFields = 10_000;
/** A null struct has a cell in each of its fields. */
const MOST_NULL_CELLS = 2 ** 22;

export const jsonReading: Reading<Json> = {
  type: JSON_TYPE,
  parse: (value) => (value === null ? null : jsonOf(value)),
};

/** What the places of one column share. */
interface Column {
  /** Of the value that is being observed. */
  line: number;
  file: string | undefined;
  /** How many places it has within its lists and objects. */
  places: number;
  /** Its objects differ in their keys, or have too many. */
  differs: boolean;
}

export class JsonShape {
  readonly #column: Column = { line: 0, file: undefined, places: 0, differs: false };
  readonly #top = new Place(this.#column);

  constructor(readonly isDeclaredJson: boolean) {}

  observe(value: Json, line: number, file?: string): void {
    if (this.isDeclaredJson) return;
    this.#column.line = line;
    this.#column.file = file;
    this.#top.observe(value);
  }

  /** Whether its values are all numbers that could well be times. */
  get looksLikeEpochs(): boolean {
    const { kinds, otherThanEpochs } = this.#top;
    return kinds.size === 1 && kinds.has("numbers") && !otherThanEpochs;
  }

  /** Values that do not share one shape make the whole column `json`, so that no key is added or lost. */
  settle(name: string, warn: Warn): Reading<Json> {
    if (!this.isDeclaredJson && !this.#column.differs && this.#top.cells() !== undefined)
      return this.#top.settle(name, warn);
    const kinds = Array.from(this.#top.kinds, ([kind, where]) => `${kind} (${where})`);
    if (kinds.length > 1) warn(`column ${excerpt(name)} is read as json: it mixes ${kinds.join(" and ")}.`);
    return jsonReading;
  }
}

class Place {
  /** Where each kind of value is first seen. */
  readonly kinds = new Map<Kind, string>();
  otherThanEpochs = false;
  readonly #numbers = new NumberCandidate(".");
  #fields: (readonly [key: string, place: Place])[] | undefined;
  #items: Place | undefined;
  #nulls = 0;
  #objects = 0;
  #outOfRange: string | undefined;
  #otherText = false;

  constructor(readonly column: Column) {
    column.differs ||= ++column.places > maxFields;
  }

  observe(value: Json): void {
    if (value === null) {
      this.#nulls++;
      return;
    }
    const { line, file } = this.column;
    let kind: Kind;
    if (typeof value === "string") {
      kind = "text";
      if (/\p{Surrogate}/u.test(value)) {
        throw new LineError(line, `the text ${excerpt(value)} holds half of a character (a lone surrogate).`);
      }
      this.#otherText ||= !(nonFinite.test(value) && this.#numbers.observe(value));
    } else if (value instanceof JsonNumber) {
      kind = "numbers";
      this.otherThanEpochs ||= !isLikeEpoch(value.text);
      if (!this.#numbers.observe(value.text)) this.#outOfRange ??= value.text;
    } else if (Array.isArray(value)) {
      kind = "lists";
      this.#items ??= new Place(this.column);
      for (const item of value) this.#items.observe(item);
    } else if (value instanceof Map) {
      kind = "objects";
      this.#observeFields(value);
    } else kind = "booleans";
    if (!this.kinds.has(kind))
      this.kinds.set(kind, `line ${line}${file === undefined ? "" : ` of "${file}"`}`);
  }

  #observeFields(object: Map<string, Json>): void {
    const { column } = this;
    column.differs ||= object.size === 0 || object.size > maxFields;
    if (column.differs) return;
    const fields = (this.#fields ??= Array.from(object.keys(), (key) => [key, new Place(column)] as const));
    column.differs ||= object.size !== fields.length;
    this.#objects++;
    let at = 0;
    for (const [key, value] of object) {
      const field = fields[at++];
      if (field?.[0] === key) field[1].observe(value);
      else column.differs = true;
    }
  }

  /** How many cells a null takes here. Undefined if no type but `json` will do. */
  cells(): number | undefined {
    if (this.kinds.has("numbers") && !this.#otherText) this.kinds.delete("text");
    if (this.kinds.size > 1 || (this.#items && this.#items.cells() === undefined)) return undefined;
    const cells = (this.#fields ?? []).reduce((sum, [, place]) => sum + (place.cells() ?? NaN), 1);
    const isSparse = cells * this.#nulls > MOST_NULL_CELLS && cells > 20 && this.#nulls > 20 * this.#objects;
    return Number.isNaN(cells) || isSparse ? undefined : cells;
  }

  /** `name` is that of the column or its part, for warnings. The reading also takes null. */
  settle(name: string, warn: Warn): Reading<Json> {
    const reading = this.#reading(name, warn);
    if (typeof reading === "string") warn(`column ${excerpt(name)} is read as text: ${reading}.`);
    const { type, parse } = typeof reading === "string" ? { type: TEXT, parse: textOf } : reading;
    return { type, parse: (value) => (value === null ? null : parse(value)) };
  }

  #reading(name: string, warn: Warn): Reading<Json> | string {
    const [kind] = this.kinds.keys();
    switch (kind) {
      case undefined:
        return { type: new Null(), parse: () => null };
      case "text":
      case "booleans":
        return { type: kind === "text" ? TEXT : new Bool(), parse: (value) => value as Stored };
      case "numbers": {
        if (this.#outOfRange) return `${excerpt(this.#outOfRange)} is beyond the range of a float`;
        const reading = this.#numbers.settle();
        return typeof reading === "string"
          ? reading
          : { type: reading.type, parse: (value) => reading.parse(textOf(value)) };
      }
      case "lists": {
        const { type, parse } = this.#items!.settle(`${name}[]`, warn);
        return { type: listOf(type), parse: (value) => (value as Json[]).map(parse) };
      }
      default: {
        const fields = this.#fields!.map(([key, place]) => ({
          key,
          ...place.settle(`${name}.${key}`, warn),
        }));
        return {
          type: structOf(
            fields.map(({ key }) => key),
            fields.map(({ type }) => type),
          ),
          parse: (value) =>
            fields.map(({ key, parse }) => parse((value as Map<string, Json>).get(key) ?? null)),
        };
      }
    }
  }
}

/** Milliseconds since 1970, as pandas writes them: of any midnight, or of a time from 2001 to 2033. */
function isLikeEpoch(numeral: string): boolean {
  return /^1\d{12}$/.test(numeral) || (/^-?\d{8,13}$/.test(numeral) && Number(numeral) % 86_400_000 === 0);
}

/** Text as it is, and any other value as its JSON. */
export function textOf(value: Json): string {
  return typeof value === "string" ? value : value instanceof JsonNumber ? value.text : jsonOf(value);
}

function jsonOf(value: Json): string {
  if (value instanceof JsonNumber) return nonFinite.test(value.text) ? `"${value.text}"` : value.text;
  if (Array.isArray(value)) return `[${value.map(jsonOf).join(",")}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  return `{${Array.from(value, ([key, field]) => `${JSON.stringify(key)}:${jsonOf(field)}`).join(",")}}`;
}
