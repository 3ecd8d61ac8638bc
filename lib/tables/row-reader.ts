import type { RecordBatch } from "apache-arrow";
import { bytesOf } from "./batch-size.ts";
import { recordReader } from "./cell-reader.ts";
import { claimMemory } from "./claim-memory.ts";
import { fieldNames } from "./column-types.ts";
import type { Row } from "./value.ts";

const ROWS_A_CLAIM = 4096;
const OBJECT_BYTES = 64;

/** Reads a batch's rows as plain objects of exact values. */
export function rowReader(batch: RecordBatch): (index: number) => Row {
  return recordReader(fieldNames(batch.schema.fields), batch.data.children);
}

/** Every row of some batches. */
export function rowsOf(batches: readonly RecordBatch[]): Row[] {
  const rows: Row[] = [];
  for (const batch of batches) {
    const read = rowReader(batch);
    for (let start = 0, length = batch.numRows; start < length; start += ROWS_A_CLAIM) {
      const end = Math.min(start + ROWS_A_CLAIM, length);
      claimMemory((end - start) * OBJECT_BYTES + 2 * bytesOf(batch, start, end));
      for (let i = start; i < end; i++) rows.push(read(i));
    }
  }
  return rows;
}
