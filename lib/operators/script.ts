import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { andThen } from "../../actors/awaitable.ts";
import { holdIn } from "../tables/hold-in.ts";
import { tableOf } from "../tables/table-of.ts";
import { defineOperator } from "./define-operator.ts";
import { snippetSource } from "./properties.ts";

export const script = defineOperator({
  type: "script",
  description: "Runs statements over its whole input",
  ports: { input: "one", tables: "dependees" },
  properties: { code: v.pipe(snippetSource, v.description("Statements over table that set output")) },
  blocking: true,
  snippets: ({ code }) => [{ name: "code", kind: "statements", source: code }],
  open(_, context) {
    const batches: RecordBatch[] = [];
    return {
      batch: holdIn(batches),
      finish: () =>
        andThen(context.snippet("code"), ({ host, snippet, scope }) =>
          host.script(snippet, new Map(context.tables).set("table", tableOf(batches)), scope),
        ),
    };
  },
});
