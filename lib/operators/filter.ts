import * as v from "valibot";
import { andThen } from "../../actors/awaitable.ts";
import { take } from "../tables/take.ts";
import { defineOperator } from "./define-operator.ts";
import { snippetSource, workers } from "./properties.ts";

export const filter = defineOperator({
  type: "filter",
  description: "The rows for which an expression holds",
  properties: { where: v.pipe(snippetSource, v.description("An expression on row")), workers },
  snippets: ({ where }) => [{ name: "where", kind: "expression", source: where }],
  open: (_, context) =>
    andThen(context.snippet("where"), ({ host, snippet, scope }) => ({
      batch: (batch) =>
        batch.numRows === 0
          ? batch
          : andThen(host.filter(snippet, batch, scope), (kept) =>
              kept.length === batch.numRows ? batch : take(batch, kept),
            ),
    })),
});
