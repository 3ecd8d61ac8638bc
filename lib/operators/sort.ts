import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { inColumn } from "../tables/column-error.ts";
import { holdIn } from "../tables/hold-in.ts";
import { listed } from "../tables/relational/column-names.ts";
import { refuseUnordered } from "../tables/relational/refuse-unordered.ts";
import { sortOrder } from "../tables/relational/sort-order.ts";
import { WholeTable } from "../tables/whole-table.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";

const directed = v.strictObject({ column: columnName, descending: v.optional(v.boolean()) });
const EXPECTED = 'Expected a column name, { "column": name, "descending": true }, or a list of these';

export const sort = defineOperator({
  type: "sort",
  description: "Orders rows. Equal rows keep their order, and nulls come last.",
  blocking: true,
  properties: {
    by: v.pipe(
      v.union(
        [columnName, v.pipe(v.array(v.union([columnName, directed], EXPECTED)), v.readonly()), directed],
        EXPECTED,
      ),
      v.description("Names, or { column, descending }, most significant first."),
    ),
  },
  check: ({ by }) => (listed(by).length === 0 ? ['"by" must name at least one column'] : []),
  open({ by }) {
    const batches: RecordBatch[] = [];
    return {
      batch: holdIn(batches),
      finish() {
        if (batches.length === 0) return undefined;
        const all = new WholeTable(batches.splice(0));
        const keys = listed(by).map((key) => {
          const { column, descending = false } = typeof key === "string" ? { column: key } : key;
          const parts = all.column(column);
          try {
            if (all.numRows > 0) refuseUnordered(parts[0]!.type);
          } catch (error) {
            throw inColumn(column, error);
          }
          return { column: parts, descending };
        });
        return all.numRows <= 1 ? all.parts[0] : all.takeInBatches(sortOrder(keys, all.numRows));
      },
    };
  },
});
