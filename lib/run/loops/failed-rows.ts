import type { RecordBatch } from "apache-arrow";
import { batchFromRows } from "../../tables/batch-from-rows.ts";
import { columnOf } from "../../tables/column-of.ts";
import { withColumns } from "../../tables/with-columns.ts";
import type { LoopFailure } from "../tally.ts";

/** What the `failures` operator gives for one iteration. One that was given no rows still gets one. */
export function failedRows(
  given: readonly RecordBatch[],
  { iteration, operator, message }: LoopFailure,
): RecordBatch[] {
  const added = { failed_iteration: iteration, failed_operator: operator, failed_message: message };
  const batches = given.filter(({ numRows }) => numRows > 0);
  if (batches.length === 0) return [batchFromRows([added])];
  return batches.map((batch) =>
    withColumns(
      batch,
      Object.keys(added),
      Object.values(added).map((value) => columnOf(Array.from({ length: batch.numRows }, () => value))),
    ),
  );
}
