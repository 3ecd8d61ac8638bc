// Chooses one type for the values found at one place in every row of a JSON file.
import { Bool, Field, List, Null, Struct, Utf8 } from "apache-arrow";
import { mapOf, TEXT } from "../../tables/column-types.ts";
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

export class JsonShape {
  /** Where each kind of value is first seen. */
  readonly #kinds = new Map<Kind, string>();
  readonly #numbers = new NumberCandidate(".");
  #fields: Map<string, JsonShape> | undefined;
  #items: JsonShape | undefined;
  /** How many objects there were, and how many keys in all. */
  #objects = 0;
  #entries = 0;
  #outOfRange: string | undefined;
  #otherText = false;
  #otherThanEpochs = false;

  observe(value: Json, line: number, file?: string): void {
    if (value === null) return;
    let kind: Kind;
    if (typeof value === "string") {
      kind = "text";
      if (/\p{Surrogate}/u.test(value)) {
        throw new LineError(line, `the text ${excerpt(value)} holds half of a character (a lone surrogate).`);
      }
      this.#otherText ||= !(nonFinite.test(value) && this.#numbers.observe(value));
    } else if (value instanceof JsonNumber) {
      kind = "numbers";
      this.#otherThanEpochs ||= !isLikeEpoch(value.text);
      if (!this.#numbers.observe(value.text)) this.#outOfRange ??= value.text;
    } else if (Array.isArray(value)) {
      kind = "lists";
      this.#items ??= new JsonShape();
      for (const item of value) this.#items.observe(item, line, file);
    } else if (value instanceof Map) {
      kind = "objects";
      this.#objects++;
      this.#entries += value.size;
      for (const [name, field] of value) this.#field(name)?.observe(field, line, file);
    } else kind = "booleans";
    if (!this.#kinds.has(kind))
      this.#kinds.set(kind, `line ${line}${file === undefined ? "" : ` of "${file}"`}`);
  }

  #field(name: string): JsonShape | undefined {
    const fields = (this.#fields ??= new Map<string, JsonShape>());
    if (fields.size > maxFields) return undefined;
    if (!fields.has(name)) fields.set(name, new JsonShape());
    return fields.get(name);
  }

  /** Takes in what another has observed. */
  #absorb(other: JsonShape): void {
    for (const [kind, place] of other.#kinds) if (!this.#kinds.has(kind)) this.#kinds.set(kind, place);
    this.#numbers.absorb(other.#numbers);
    this.#objects += other.#objects;
    this.#entries += other.#entries;
    this.#outOfRange ??= other.#outOfRange;
    this.#otherText ||= other.#otherText;
    this.#otherThanEpochs ||= other.#otherThanEpochs;
    if (other.#items) (this.#items ??= new JsonShape()).#absorb(other.#items);
    for (const [name, shape] of other.#fields ?? []) {
      const field = this.#field(name);
      if (field) field.#absorb(shape);
    }
  }

  /** Whether its values are all numbers that could well be times. */
  get looksLikeEpochs(): boolean {
    return this.#kinds.size === 1 && this.#kinds.has("numbers") && !this.#otherThanEpochs;
  }

  /** `place` names the column or its part in warnings. The reading also takes null. */
  settle(place: string, warn: Warn): Reading<Json> {
    const reading = this.#reading(place, warn);
    if (typeof reading === "string") warn(`column ${excerpt(place)} is read as text: ${reading}.`);
    const { type, parse } = typeof reading === "string" ? { type: new Utf8(), parse: textOf } : reading;
    return { type, parse: (value) => (value === null ? null : parse(value)) };
  }

  #reading(place: string, warn: Warn): Reading<Json> | string {
    if (this.#kinds.has("numbers") && !this.#otherText) this.#kinds.delete("text");
    if (this.#kinds.size > 1) {
      return `it mixes ${Array.from(this.#kinds, ([kind, where]) => `${kind} (${where})`).join(" and ")}`;
    }
    const [kind] = this.#kinds.keys();
    switch (kind) {
      case undefined:
        return { type: new Null(), parse: () => null };
      case "text":
      case "booleans":
        return { type: kind === "text" ? new Utf8() : new Bool(), parse: (value) => value as Stored };
      case "numbers": {
        if (this.#outOfRange) return `${excerpt(this.#outOfRange)} is beyond the range of a float`;
        const reading = this.#numbers.settle();
        return typeof reading === "string"
          ? reading
          : { type: reading.type, parse: (value) => reading.parse(textOf(value)) };
      }
      case "lists": {
        const { type, parse } = this.#items!.settle(`${place}[]`, warn);
        return {
          type: new List(new Field("item", type, true)),
          parse: (value) => (value as Json[]).map(parse),
        };
      }
      default:
        return this.#objectReading(place, warn);
    }
  }

  #objectReading(place: string, warn: Warn): Reading<Json> | string {
    const shapes = this.#fields ?? new Map<string, JsonShape>();
    if (shapes.size > maxFields) return `its objects have more than ${maxFields} different keys`;
    // A struct has a cell for every key in every row. Where those would be millions of nulls, the keys are data.
    const cells = shapes.size * this.#objects;
    if (shapes.size > 256 && cells > 2 ** 22 && cells > 20 * this.#entries) {
      warn(
        `column ${excerpt(place)} is read as a map: its objects have ${shapes.size} different keys, and few each.`,
      );
      const values = new JsonShape();
      for (const shape of shapes.values()) values.#absorb(shape);
      const { type, parse } = values.settle(`${place}.*`, warn);
      return {
        type: mapOf(TEXT, type),
        parse: (value) => Array.from(value as Map<string, Json>, ([key, field]) => [key, parse(field)]),
      };
    }
    const fields = Array.from(shapes, ([name, shape]) => ({
      name,
      ...shape.settle(`${place}.${name}`, warn),
    }));
    return {
      type: new Struct(fields.map(({ name, type }) => new Field(name, type, true))),
      parse: (value) =>
        fields.map(({ name, parse }) => parse((value as Map<string, Json>).get(name) ?? null)),
    };
  }
}

/** Milliseconds since 1970, as pandas writes them: of any midnight, or of a time from 2001 to 2033. */
function isLikeEpoch(numeral: string): boolean {
  return /^1\d{12}$/.test(numeral) || (/^-?\d{8,13}$/.test(numeral) && Number(numeral) % 86_400_000 === 0);
}

/** Text as it is, and any other value as its JSON. */
export function textOf(value: Json): string {
  return typeof value === "string" ? value : jsonOf(value);
}

function jsonOf(value: Json): string {
  if (value instanceof JsonNumber) return value.text;
  if (Array.isArray(value)) return `[${value.map(jsonOf).join(",")}]`;
  if (!(value instanceof Map)) return JSON.stringify(value);
  return `{${Array.from(value, ([key, field]) => `${JSON.stringify(key)}:${jsonOf(field)}`).join(",")}}`;
}
