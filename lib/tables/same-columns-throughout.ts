import type { RecordBatch } from "apache-arrow";
import { ColumnMatcher } from "./column-matcher.ts";
import { conform } from "./conform.ts";

/** For batches whose types are inferred one by one: widens each to fit those before it, or throws. */
export function sameColumnsThroughout(): (batch: RecordBatch) => RecordBatch {
  let first: RecordBatch | undefined;
  let columns: ColumnMatcher | undefined;
  return (batch) => {
    if (!first) return (first = batch);
    if (!columns) (columns = new ColumnMatcher("merge")).add(first);
    columns.add(batch);
    return columns.schema ? conform(batch, columns.schema) : batch;
  };
}
