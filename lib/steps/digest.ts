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
export function canonicalText(value: unknown, within: unknown[] = []): string {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return JSON.stringify(value);
  if (within.includes(value)) throw new TypeError("it contains itself");
  const prototype: unknown = typeof value === "object" && Object.getPrototypeOf(value);
  const textOf = (item: unknown): string => canonicalText(item, [...within, value]);
  const entriesOf = (entries: Iterable<[unknown, unknown]>): string =>
    Array.from(entries, ([key, item]) => `${textOf(key)}:${textOf(item)}`)
      .toSorted()
      .join();
  if (prototype === Object.prototype || prototype === null)
    return `{${entriesOf(Object.entries(value as object))}}`;
  if (prototype === Array.prototype) return `[${Array.from(value as unknown[], textOf).join()}]`;
  if (prototype === Map.prototype) return `map{${entriesOf(value as Map<unknown, unknown>)}}`;
  if (prototype === Set.prototype) return `set${textOf([...(value as Set<unknown>)])}`;
  if (value instanceof Table)
    return `table${textOf([value.schema.fields.map(({ name }) => name), rowsOf(value.batches)])}`;
  return `(${JSON.stringify(new Saver().save(value))})`;
}
