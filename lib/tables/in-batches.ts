import type { RecordBatch } from "apache-arrow";
import { BATCH_BYTES, BATCH_ROWS, batchEnd, bytesOf } from "./batch-size.ts";
import { OverflowError } from "./column-error.ts";
import { sliceBatch } from "./slice-batch.ts";

/** The rows in slices of at most a batch's rows and bytes. None for no rows. */
export function* inBatches(rows: RecordBatch): Generator<RecordBatch> {
  for (let start = 0, end; start < rows.numRows; start = end) {
    end = Math.min(start + BATCH_ROWS, rows.numRows);
    if (bytesOf(rows, start, end) > BATCH_BYTES)
      end = batchEnd(start, end, Infinity, (i) => bytesOf(rows, i, i + 1));
    yield sliceBatch(rows, start, end);
  }
}

/** For rows whose size shows only as they are built: one batch, or halves for as long as a column overflows. */
export function buildBatches(
  start: number,
  end: number,
  build: (start: number, end: number) => RecordBatch,
): RecordBatch[] {
  try {
    return [build(start, end)];
  } catch (error) {
    if (!(error instanceof OverflowError) || end - start <= 1) throw error;
    const middle = (start + end) >>> 1;
    return [...buildBatches(start, middle, build), ...buildBatches(middle, end, build)];
  }
}
