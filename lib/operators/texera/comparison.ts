// Texera's form of a filter: comparisons with text, of which any must hold.
import * as v from "valibot";
import { take } from "../../tables/take.ts";
import { Decimal } from "../../tables/value.ts";
import type { OperatorHooks } from "../define-operator.ts";
import { columnName } from "../properties.ts";

/** Text, or what a variable holds. */
const value = v.union([
  v.string(),
  v.number(),
  v.boolean(),
  v.pipe(
    v.custom<bigint | Decimal | Date>(
      (held) => typeof held === "bigint" || held instanceof Decimal || held instanceof Date,
    ),
    v.metadata({ type: "integer" }),
  ),
]);

const comparison = v.union([
  v.strictTuple([columnName, v.picklist(["=", "!=", "<", "<=", ">", ">="]), value]),
  v.strictTuple([columnName, v.picklist(["is null", "is not null"])]),
]);

export const anyComparison = v.strictObject({ any: v.array(comparison) });

export type Comparison = v.InferOutput<typeof comparison>;

export async function filterByComparisons(comparisons: readonly Comparison[]): Promise<OperatorHooks> {
  const { matchingRows } = await import("./matching-rows.ts");
  return { batch: (batch) => take(batch, matchingRows(batch, comparisons)) };
}
