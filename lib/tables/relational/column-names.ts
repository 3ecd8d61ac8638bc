// Properties that name columns.
import * as v from "valibot";

/** One name stands for a list of one. */
export const columnNames = v.union(
  [v.string(), v.pipe(v.array(v.string()), v.readonly())],
  "Expected a column name or a list of them",
);

export function listed<T>(names: T | readonly T[]): readonly T[] {
  return Array.isArray(names) ? (names as readonly T[]) : [names as T];
}

/** A problem for each name that a result would have twice. */
export function repeatedNames(names: readonly string[]): string[] {
  const repeated = new Set(names.filter((name, i) => names.indexOf(name) < i));
  return [...repeated].map((name) => `The result would have two columns named ${JSON.stringify(name)}`);
}
