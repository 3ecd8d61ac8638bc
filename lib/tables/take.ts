import type { RecordBatch } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { plainColumn } from "./plain-column.ts";
import { plainSchema } from "./schema-of.ts";
import { takeColumn } from "./take-column.ts";

/** The rows at these positions, in this order. Position -1 gives a row of nulls. */
export function take(batch: RecordBatch, indices: ArrayLike<number>): RecordBatch {
  const kind = kindOf(indices, batch.numRows);
  const schema = plainSchema(batch.schema);
  if (kind === "all" && schema === batch.schema) return batch;
  const columns = batch.data.children.map((column) =>
    takeColumn(plainColumn(column), indices, kind === "gaps"),
  );
  return batchOf(schema, columns, indices.length);
}

/** Apart from `take`, which the engine would otherwise compile in the middle of this loop, and then discard. */
function kindOf(indices: ArrayLike<number>, numRows: number): "all" | "some" | "gaps" {
  let hasGaps = false;
  let isWhole = indices.length === numRows;
  for (let i = 0; i < indices.length; i++) {
    const index = indices[i]!;
    if (index !== i) isWhole = false;
    if (index === -1) hasGaps = true;
    else if (!(index >= 0 && index < numRows))
      throw new RangeError(`There is no row ${index} among ${numRows}`);
  }
  return hasGaps ? "gaps" : isWhole ? "all" : "some";
}
