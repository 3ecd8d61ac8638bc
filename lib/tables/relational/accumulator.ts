import type { Data } from "apache-arrow";

/** One aggregate function over one column, for all groups at once. */
export interface Accumulator {
  /** `ids` holds each row's group, and there are `groups` of them so far. Null cells are skipped. */
  add(column: Data, ids: Int32Array, groups: number): void;
  /** A cell for each group from `start` up to `end`. */
  result(start: number, end: number): Data;
}

/** The numbers, with room for this many groups. New ones start at zero. */
export function withRoom(numbers: Float64Array, groups: number): Float64Array {
  if (groups <= numbers.length) return numbers;
  const grown = new Float64Array(Math.max(groups, 2 * numbers.length));
  grown.set(numbers);
  return grown;
}

export const NO_NUMBERS: Float64Array = new Float64Array(0);

export function eachGroup<T>(start: number, end: number, valueOf: (id: number) => T): T[] {
  const values: T[] = [];
  for (let id = start; id < end; id++) values.push(valueOf(id));
  return values;
}
