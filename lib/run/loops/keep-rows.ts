// The rows that a Loop End keeps must fit with one another, across its inputs and across iterations.
import type { RecordBatch } from "apache-arrow";
import { ColumnError } from "../../tables/column-error.ts";
import { ColumnMatcher } from "../../tables/column-matcher.ts";
import { columnOf } from "../../tables/column-of.ts";
import { withColumns } from "../../tables/with-columns.ts";
import type { Iteration } from "./iteration.ts";
import type { LoopEndProperties } from "../../operators/loop-end.ts";

/** One iteration's inputs are read as a union, whether or not they are kept. */
export function checkUnion(input: readonly RecordBatch[], { schema }: LoopEndProperties): void {
  if (input.length < 2) return;
  explaining("its inputs do not fit together", () => new ColumnMatcher(schema).check(input));
}

const MISFIT = "these rows do not fit with those of earlier iterations";

/** Throws as `keepRows` would, and keeps nothing. */
export function checkRows(
  input: readonly RecordBatch[],
  { entry, iteration }: Iteration,
  options: LoopEndProperties,
): void {
  explaining(MISFIT, () => entry.columns.check(numberRows(input, iteration, options)));
}

/** If it throws, the entry is as it was, so that the loop can go on without this iteration. */
export function keepRows(
  input: readonly RecordBatch[],
  { entry, iteration }: Iteration,
  options: LoopEndProperties,
): readonly RecordBatch[] {
  const rows = numberRows(input, iteration, options);
  explaining(MISFIT, () => entry.columns.addAll(rows));
  return rows;
}

export function numberRows(
  input: readonly RecordBatch[],
  iteration: number,
  { iterationColumn }: LoopEndProperties,
): readonly RecordBatch[] {
  return iterationColumn === undefined
    ? input
    : input.map((batch) => numbered(batch, iterationColumn, iteration));
}

function numbered(batch: RecordBatch, name: string, iteration: number): RecordBatch {
  if (batch.numRows > 0 && batch.schema.fields.some((field) => field.name === name)) {
    throw new Error(`iterationColumn ${JSON.stringify(name)} would replace a column of that name`);
  }
  const numbers = Array.from({ length: batch.numRows }, () => iteration);
  return withColumns(batch, [name], [columnOf(numbers, columnOf([iteration]).type)]);
}

function explaining(problem: string, match: () => void): void {
  try {
    match();
  } catch (cause) {
    throw cause instanceof ColumnError ? new Error(`${problem}: ${cause.message}`, { cause }) : cause;
  }
}
