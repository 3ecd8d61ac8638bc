// What a journal knows an argument, or a step's text, by.
import { Table } from "apache-arrow";
import { Saver } from "../snippets/javascript/saver.ts";
import { rowsOf } from "../tables/row-reader.ts";

let hashes: typeof import("node:crypto") | undefined;

/** A browser keeps nothing, so there the text stands for itself. */
export function digestOf(text: string): string {
  hashes ??= globalThis.process?.getBuiltinModule?.("node:crypto");
  return hashes?.hash("sha256", text, "base64url") ?? text;
}

/** The same for equal values, whatever the order of their keys, the parts that they share, or a table's batches. */
export function canonicalText(given: unknown): string {
  const within = new Set<object>();
  const entriesOf = (entries: Iterable<[unknown, unknown]>): string =>
    Array.from(entries, ([key, item]) => `${textOf(key)}:${textOf(item)}`)
      .toSorted()
      .join();

  function textOf(value: unknown): string {
    if (typeof value === "string" || typeof value === "boolean" || value === null)
      return JSON.stringify(value);
    if (Number.isFinite(value) && value !== 0) return `(${value as number})`;
    if (typeof value !== "object") return savedText(value);
    if (within.has(value)) throw new TypeError("it contains itself");
    within.add(value);
    const text = objectText(value);
    within.delete(value);
    return text;
  }

  function objectText(value: object): string {
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Object.prototype || prototype === null) return `{${entriesOf(Object.entries(value))}}`;
    if (prototype === Array.prototype) return `[${Array.from(value as unknown[], textOf).join()}]`;
    if (prototype === Map.prototype) return `map{${entriesOf(value as Map<unknown, unknown>)}}`;
    if (prototype === Set.prototype) return `set${textOf([...(value as Set<unknown>)])}`;
    if (value instanceof Table)
      return `table${textOf([value.schema.fields.map(({ name }) => name), rowsOf(value.batches)])}`;
    return savedText(value);
  }

  return textOf(given);
}

function savedText(value: unknown): string {
  return `(${JSON.stringify(new Saver().save(value))})`;
}
