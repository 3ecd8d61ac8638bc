import type { RecordBatch } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { inColumn } from "./column-error.ts";
import { concatColumns } from "./concat-columns.ts";
import { matchBatches } from "./match-batches.ts";
import { schemaOf } from "./schema-of.ts";

/** All the rows in one batch, with columns matched as by `merge`. */
export function concatBatches(batches: readonly RecordBatch[]): RecordBatch {
  const parts = matchBatches(batches, "merge");
  if (parts.length <= 1) return parts[0] ?? batchOf(schemaOf([], []), [], 0);
  const { schema } = parts[0]!;
  const columns = schema.fields.map(({ name, type }, c) => {
    try {
      return concatColumns(
        type,
        parts.map((part) => part.data.children[c]!),
      );
    } catch (error) {
      throw inColumn(name, error);
    }
  });
  return batchOf(
    schema,
    columns,
    parts.reduce((rows, part) => rows + part.numRows, 0),
  );
}
