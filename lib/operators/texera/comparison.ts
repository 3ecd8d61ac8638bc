// Texera's form of a filter: comparisons with text, of which any must hold.
import * as v from "valibot";
import { take } from "../../tables/take.ts";
import type { OperatorHooks } from "../define-operator.ts";
import { columnName } from "../properties.ts";

const comparison = v.union([
  v.strictTuple([columnName, v.picklist(["=", "!=", "<", "<=", ">", ">="]), v.string()]),
  v.strictTuple([columnName, v.picklist(["is null", "is not null"])]),
]);

export const anyComparison = v.strictObject({ any: v.array(comparison) });

export type Comparison = v.InferOutput<typeof comparison>;

export async function filterByComparisons(comparisons: readonly Comparison[]): Promise<OperatorHooks> {
  const { matchingRows } = await import("./matching-rows.ts");
  return { batch: (batch) => take(batch, matchingRows(batch, comparisons)) };
}
