import type { RecordBatch } from "apache-arrow";
import { bytesOf } from "./batch-size.ts";
import { claimMemory } from "./claim-memory.ts";

/** The `batch` hook of an operator that needs its whole input. */
export function holdIn(batches: RecordBatch[]): (batch: RecordBatch) => void {
  return (batch) => {
    claimMemory(bytesOf(batch));
    batches.push(batch);
  };
}
