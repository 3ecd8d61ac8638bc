// Chooses one type for the values found at one place in every row of a JSON file.
import { Bool, Field, List, Null, Struct, Utf8 } from "apache-arrow";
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
  /** The line on which each kind of value is first seen. */
  readonly #kinds = new Map<Kind, number>();
  readonly #numbers = new NumberCandidate(".");
  readonly #fields = new Map<string, JsonShape>();
  #items: JsonShape | undefined;
  #outOfRange: string | undefined;
  #otherText = false;

  observe(value: Json, line: number): void {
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
      if (!this.#numbers.observe(value.text)) this.#outOfRange ??= value.text;
    } else if (Array.isArray(value)) {
      kind = "lists";
      this.#items ??= new JsonShape();
      for (const item of value) this.#items.observe(item, line);
    } else if (value instanceof Map) {
      kind = "objects";
      for (const [name, field] of value) {
        if (this.#fields.size > maxFields) break;
        if (!this.#fields.has(name)) this.#fields.set(name, new JsonShape());
        this.#fields.get(name)!.observe(field, line);
      }
    } else kind = "booleans";
    if (!this.#kinds.has(kind)) this.#kinds.set(kind, line);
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
      return `it mixes ${Array.from(this.#kinds, ([kind, line]) => `${kind} (line ${line})`).join(" and ")}`;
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
          : { ...reading, parse: (value) => reading.parse(textOf(value)) };
      }
      case "lists": {
        const { type, parse } = this.#items!.settle(`${place}[]`, warn);
        return {
          type: new List(new Field("item", type, true)),
          parse: (value) => (value as Json[]).map(parse),
        };
      }
      default: {
        if (this.#fields.size > maxFields) return `its objects have more than ${maxFields} different keys`;
        const fields = Array.from(this.#fields, ([name, shape]) => ({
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
  }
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
