// Compares cells with values that are written as text, each read as the type of the cell that it meets.
import type { RecordBatch } from "apache-arrow";
import { parseTimestamp } from "../../tables/casting/parse-date.ts";
import { cellReader } from "../../tables/cell-reader.ts";
import { columnNamed } from "../../tables/missing-column.ts";
import { describeValue } from "../../tables/value-kind.ts";
import { Decimal, nanosecondsOf, type Value } from "../../tables/value.ts";
import { parseNumber } from "../../tables/casting/parse-number.ts";
import type { Comparison } from "./comparison.ts";

const HOLDS = {
  "=": (order: number) => order === 0,
  "!=": (order: number) => order !== 0,
  "<": (order: number) => order < 0,
  "<=": (order: number) => order <= 0,
  ">": (order: number) => order > 0,
  ">=": (order: number) => order >= 0,
};

/** The positions of the rows for which at least one comparison holds. */
export function matchingRows(batch: RecordBatch, comparisons: readonly Comparison[]): number[] {
  const tests = comparisons.map((comparison) => {
    const [read, holds] = [cellReader(columnNamed(batch, comparison[0])), testOf(comparison)];
    return (row: number): boolean => holds(read(row));
  });
  const rows: number[] = [];
  for (let row = 0; row < batch.numRows; row++) if (tests.some((test) => test(row))) rows.push(row);
  return rows;
}

function testOf(comparison: Comparison): (cell: Value) => boolean {
  if (comparison.length === 2) return (cell) => (cell === null) === (comparison[1] === "is null");
  const [column, relation, value] = comparison;
  const text = value instanceof Date ? value.toJSON() : String(value);
  const orderOf = orderAgainst(text);
  return (cell) => {
    if (cell === null) return false;
    const order = orderOf(cell);
    if (order !== undefined) return HOLDS[relation](order);
    throw new Error(
      `Column ${JSON.stringify(column)} holds ${describeValue(cell)}, which cannot be compared with ${JSON.stringify(text)}`,
    );
  };
}

function orderAgainst(text: string): (cell: Value) => number | undefined {
  const trimmed = text.trim();
  const number = parseNumber(text);
  // A float would round an integer of more than 53 bits.
  const exact = /^[+-]?\d+$/.test(trimmed) ? BigInt(trimmed) : number;
  const time = parseTimestamp(trimmed, "mdy");
  return (cell) => {
    if (typeof cell === "string") {
      const parsed = number === undefined ? undefined : parseNumber(cell);
      return parsed === undefined ? compare(cell, text) : compareNumbers(parsed, number!);
    }
    if (typeof cell === "boolean") return compare(String(cell), trimmed.toLowerCase());
    if (cell instanceof Date) return time === undefined ? undefined : compare(nanosecondsOf(cell), time);
    if (number === undefined) return undefined;
    if (typeof cell === "bigint") return compareNumbers(cell, exact!);
    if (typeof cell === "number" || cell instanceof Decimal) return compareNumbers(Number(cell), number);
    return undefined;
  };
}

/** NaN equals itself and is greater than every other number, as in `sort`. */
function compareNumbers(a: number | bigint, b: number | bigint): number {
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || compare(a, b);
}

function compare<T extends string | number | bigint>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
