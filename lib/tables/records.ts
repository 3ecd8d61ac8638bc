// Turns objects on their side, for the rows of a batch and the cells of a struct column alike.
import type { Field } from "apache-arrow";
import { fieldNames } from "./column-types.ts";

type Records = readonly (object | null | undefined)[];

/** Every key of the records, in first-seen order. */
export function keysOf(records: Records, hints: readonly Field[]): string[] {
  const names = records.length === 1 ? Object.keys(records[0] ?? {}) : allKeys(records);
  // JavaScript lists keys such as "2024" first. If that is all that moved, the hinted order is the true one.
  if (names.length !== hints.length || !startsWithDigit(names[0] ?? "")) return names;
  const hinted = fieldNames(hints);
  const listed = Object.keys(Object.fromEntries(hinted.map((name) => [name, null])));
  return listed.every((name, i) => name === names[i]) ? hinted : names;
}

function startsWithDigit(name: string): boolean {
  return name >= "0" && name < ":";
}

function allKeys(records: Records): string[] {
  const names: string[] = [];
  const seen = new Set<string>();
  for (const record of records) {
    let position = 0;
    for (const name in record) {
      if (names[position++] === name || seen.has(name) || !Object.hasOwn(record, name)) continue;
      seen.add(name);
      names.push(name);
    }
  }
  return names;
}

/** Each record's own value for a key. */
export function fieldOf(records: Records, name: string): unknown[] {
  const cells = records as readonly (Record<string, unknown> | null | undefined)[];
  if (name in Object.prototype)
    return cells.map((record) => (record && Object.hasOwn(record, name) ? record[name] : null));
  return cells.map((record) => record?.[name]);
}
