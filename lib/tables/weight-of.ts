import type { RecordBatch } from "apache-arrow";
import { bytesOf } from "./batch-size.ts";

/** What rows count against a budget of bytes. Each counts one more, so that rows of nulls weigh something. */
export function weightOf(batch: RecordBatch): number {
  return batch.numRows + bytesOf(batch);
}
