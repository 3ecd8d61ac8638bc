import type { RecordBatch } from "apache-arrow";
import { holdIn } from "../tables/hold-in.ts";
import { matchBatches } from "../tables/match-batches.ts";
import { defineOperator } from "./define-operator.ts";

export const union = defineOperator({
  type: "union",
  description: "The rows of several inputs, in the order listed. Columns match by name.",
  ports: { input: "list" },
  open() {
    // The last batch may still widen a column, so none can leave before it has come.
    const batches: RecordBatch[] = [];
    return {
      batch: holdIn(batches),
      *finish() {
        yield* matchBatches(batches, "strict");
      },
    };
  },
});
