import * as v from "valibot";
import { repeatedNames } from "../relational/column-names.ts";
import { columnNamed } from "../tables/missing-column.ts";
import { batchFromColumns } from "../tables/with-columns.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName, isRecord, named } from "./properties.ts";

export const select = defineOperator({
  type: "select",
  description: "Keeps the given columns, in the given order.",
  properties: {
    columns: v.pipe(
      v.union(
        [v.pipe(v.array(columnName), v.readonly()), named(columnName)],
        "Expected a list of column names, or an object from new name to old",
      ),
      v.description("A list of names, or new name to old name."),
    ),
  },
  check: ({ columns }) => (isRecord(columns) ? [] : repeatedNames(columns)),
  open({ columns }) {
    const sources = Object.values<string>(columns);
    const names = isRecord(columns) ? Object.keys(columns) : sources;
    return {
      batch: (batch) =>
        batchFromColumns(
          names,
          sources.map((name) => columnNamed(batch, name)),
          batch.numRows,
        ),
    };
  },
});
