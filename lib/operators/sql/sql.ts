import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { holdIn } from "../../tables/hold-in.ts";
import { tableOf } from "../../tables/table-of.ts";
import { defineOperator } from "../define-operator.ts";

export const sql = defineOperator({
  type: "sql",
  description: "Runs a query on DuckDB.",
  ports: { input: "optional", tables: "dependees" },
  blocking: true,
  properties: {
    query: v.pipe(v.string(), v.description("One query. $name is a variable or a parameter.")),
    parallel: v.optional(
      v.pipe(v.boolean(), v.description("Uses every core, so row order and float sums may vary.")),
      false,
    ),
    memory: v.optional(
      v.pipe(
        v.string(),
        v.regex(/^\d+(\.\d+)? ?[MGT]i?B$/, 'Expected a size such as "500MB" or "4GB"'),
        v.description("DuckDB's limit, tables included: by default half the machine's."),
      ),
    ),
  },
  async verify({ query }) {
    try {
      const { queryProblems } = await import("./database.ts");
      return (await queryProblems(query)).map((problem) => `"query": ${problem}`);
    } catch (error) {
      return [(error as Error).message];
    }
  },
  setUp: async (_, { signal }) => (await import("./database.ts")).databasesOf(signal),
  async dispose(databases) {
    await databases.close();
  },
  open({ query, parallel, memory }, context, databases) {
    const batches: RecordBatch[] = [];
    return {
      batch: holdIn(batches),
      finish() {
        const names = [...context.tables.keys()];
        const tables = new Map(context.tables);
        if (!names.some((name) => /^input$/i.test(name))) tables.set("input", tableOf(batches));
        else if (batches.length > 0)
          throw new Error('"tables" cannot name one "input" beside the input itself');
        return databases.with(parallel, memory).run({ query, tables, context });
      },
    };
  },
});
