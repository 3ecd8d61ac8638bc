import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { concatBatches } from "../../tables/concat-batches.ts";
import { holdIn } from "../../tables/hold-in.ts";
import { batchFromColumns } from "../../tables/with-columns.ts";
import { defineOperator } from "../define-operator.ts";

export const flatten = defineOperator({
  type: "flatten",
  description: "Gives a table without structs and lists, whose columns are sorted by name.",
  // The last row may hold the longest list, and so add columns.
  blocking: true,
  properties: {
    nested: v.optional(
      v.pipe(
        v.picklist(["spread", "drop"]),
        v.description("Whether fields and items become columns, such as a.b and a1, or are left out."),
      ),
      "spread",
    ),
  },
  async open({ nested }) {
    const { flatColumns, isNested } = await import("./flat-columns.ts");
    const batches: RecordBatch[] = [];
    return {
      batch: holdIn(batches),
      finish() {
        if (batches.length === 0) return undefined;
        const { schema, data, numRows } = concatBatches(batches.splice(0));
        const flat = data.children
          .flatMap((column, c) =>
            nested === "drop" && isNested(column) ? [] : flatColumns(schema.fields[c]!.name, column),
          )
          .toSorted(([a], [b]) => (a < b ? -1 : 1));
        const names = flat.map(([name]) => name);
        const repeated = names.find((name, c) => name === names[c + 1]);
        if (repeated !== undefined) throw new Error(`Two columns would be named ${JSON.stringify(repeated)}`);
        const columns = flat.map(([, column]) => column);
        return batchFromColumns(names, columns, numRows);
      },
    };
  },
});
