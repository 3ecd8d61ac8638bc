import * as v from "valibot";
import { sliceBatch } from "../tables/slice-batch.ts";
import { defineOperator } from "./define-operator.ts";
import { count } from "./properties.ts";

export const limit = defineOperator({
  type: "limit",
  description: "Keeps the first rows.",
  properties: { count: v.pipe(count, v.description("How many rows to keep.")) },
  open(properties) {
    let wanted = properties.count;
    return {
      batch(batch) {
        // With a count of 0, empty batches still tell the columns.
        if (wanted === 0 && properties.count > 0) return undefined;
        const kept = sliceBatch(batch, 0, wanted);
        wanted -= kept.numRows;
        return kept;
      },
    };
  },
});
