import * as v from "valibot";
import { sliceBatch } from "../tables/slice-batch.ts";
import { defineOperator } from "./define-operator.ts";
import { count } from "../validation/schemas.ts";

export const limit = defineOperator({
  type: "limit",
  description: "Keeps the first rows.",
  pure: true,
  properties: {
    count: v.nullable(v.pipe(count, v.description("How many rows to keep; null for all."))),
    offset: v.optional(v.pipe(count, v.description("How many rows to leave out first.")), 0),
  },
  rowsWanted: ({ count: kept, offset }) => offset + (kept ?? Infinity),
  open(properties) {
    let wanted = properties.count ?? Infinity;
    let unwanted = properties.offset;
    return {
      batch(batch) {
        // With a count of 0, empty batches still tell the columns.
        if (wanted === 0 && properties.count !== 0) return undefined;
        const start = Math.min(unwanted, batch.numRows);
        const kept = sliceBatch(batch, start, Math.min(start + wanted, batch.numRows));
        unwanted -= start;
        wanted -= kept.numRows;
        return kept;
      },
    };
  },
});
