import * as v from "valibot";
import { andThen } from "../../actors/awaitable.ts";
import { take } from "../tables/take.ts";
import { defineOperator } from "./define-operator.ts";
import { snippetSource, workers } from "./properties.ts";
import { anyComparison, filterByComparisons } from "./texera/comparison.ts";

const where = v.union(
  [snippetSource, anyComparison],
  ({ received }) =>
    `Expected code, as text or a function, or { "any": [[column, "=", text], ...] }, but received ${received}`,
);

export const filter = defineOperator({
  type: "filter",
  description: "The rows for which an expression holds",
  pure: true,
  properties: {
    where: v.pipe(where, v.description("An expression on row, or comparisons of which any must hold")),
    workers,
  },
  takesWorkers: true,
  rowByRow: true,
  snippets: ({ where }) =>
    typeof where === "object" ? [] : [{ name: "where", kind: "expression", source: where }],
  open({ where }, context) {
    if (typeof where === "object") return filterByComparisons(where.any);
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
