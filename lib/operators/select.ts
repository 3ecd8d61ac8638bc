import type { RecordBatch } from "apache-arrow";
import * as v from "valibot";
import { repeatedNames } from "../tables/relational/column-names.ts";
import { fieldNames } from "../tables/column-types.ts";
import { columnNamed } from "../tables/missing-column.ts";
import { batchFromColumns } from "../tables/with-columns.ts";
import { defineOperator } from "./define-operator.ts";
import { columnName } from "./properties.ts";
import { named } from "../validation/schemas.ts";
import { isRecord } from "../validation/is-record.ts";

export const select = defineOperator({
  type: "select",
  description: "Keeps the given columns, in the given order.",
  pure: true,
  properties: {
    columns: v.pipe(
      v.union(
        [v.pipe(v.array(columnName), v.readonly()), named(columnName)],
        "Expected a list of column names, or an object from new name to old",
      ),
      v.description("A list of names, or new name to old name."),
    ),
    drop: v.optional(v.pipe(v.boolean(), v.description("Keeps all columns but the listed ones.")), false),
  },
  check({ columns, drop }) {
    if (!isRecord(columns)) return repeatedNames(columns);
    return drop ? ['With "drop", "columns" must be a list'] : [];
  },
  open({ columns, drop }) {
    const sources = Object.values<string>(columns);
    if (drop) return { batch: (batch) => without(batch, sources) };
    const names = isRecord(columns) ? Object.keys(columns) : sources;
    return {
      batch: (batch) => pick(batch, names, sources),
    };
  },
});

function pick(batch: RecordBatch, names: readonly string[], sources: readonly string[]): RecordBatch {
  const columns = sources.map((name) => columnNamed(batch, name));
  return batchFromColumns(names, columns, batch.numRows);
}

function without(batch: RecordBatch, dropped: readonly string[]): RecordBatch {
  // A misspelt name fails here too.
  for (const name of dropped) columnNamed(batch, name);
  const kept = fieldNames(batch.schema.fields).filter((name) => !dropped.includes(name));
  return pick(batch, kept, kept);
}
