import type { RecordBatch } from "apache-arrow";
import { recordReader } from "./cell-reader.ts";
import { fieldNames } from "./column-types.ts";
import type { Row } from "./value.ts";

/** Reads a batch's rows as plain objects of exact values. */
export function rowReader(batch: RecordBatch): (index: number) => Row {
  return recordReader(fieldNames(batch.schema.fields), batch.data.children);
}

/** Every row of some batches. */
export function rowsOf(batches: readonly RecordBatch[]): Row[] {
  const rows: Row[] = [];
  for (const batch of batches) {
    const read = rowReader(batch);
    for (let i = 0, length = batch.numRows; i < length; i++) rows.push(read(i));
  }
  return rows;
}
