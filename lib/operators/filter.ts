import * as v from "valibot";
import { andThen } from "../../actors/awaitable.ts";
import type { Comparison } from "./texera/matching-rows.ts";
import { take } from "../tables/take.ts";
import { defineOperator, type OperatorHooks } from "./define-operator.ts";
import { columnName, snippetSource, workers } from "./properties.ts";

const comparison = v.union([
  v.strictTuple([columnName, v.picklist(["=", "!=", "<", "<=", ">", ">="]), v.string()]),
  v.strictTuple([columnName, v.picklist(["is null", "is not null"])]),
]);

const where = v.union(
  [snippetSource, v.strictObject({ any: v.array(comparison) })],
  ({ received }) =>
    `Expected code, as text or a function, or { "any": [[column, "=", text], ...] }, but received ${received}`,
);

export const filter = defineOperator({
  type: "filter",
  description: "The rows for which an expression holds",
  properties: {
    where: v.pipe(where, v.description("An expression on row, or comparisons of which any must hold")),
    workers,
  },
  takesWorkers: true,
  snippets: ({ where }) =>
    typeof where === "object" ? [] : [{ name: "where", kind: "expression", source: where }],
  open({ where }, context) {
    if (typeof where === "object") return byComparisons(where.any);
    return andThen(context.snippet("where"), ({ host, snippet, scope }) => ({
      batch: (batch) =>
        batch.numRows === 0
          ? batch
          : andThen(host.filter(snippet, batch, scope), (kept) =>
              kept.length === batch.numRows ? batch : take(batch, kept),
            ),
    }));
  },
});

async function byComparisons(comparisons: readonly Comparison[]): Promise<OperatorHooks> {
  const { matchingRows } = await import("./texera/matching-rows.ts");
  return { batch: (batch) => take(batch, matchingRows(batch, comparisons)) };
}
