import type { Data, RecordBatch } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { fieldNames } from "./column-types.ts";
import { plainColumn } from "./plain-column.ts";
import { schemaOf } from "./schema-of.ts";

/** Replaces the columns of these names where they stand, and appends the new ones. */
export function withColumns(
  batch: RecordBatch,
  names: readonly string[],
  columns: readonly Data[],
): RecordBatch {
  const allNames = fieldNames(batch.schema.fields);
  const all = batch.data.children.slice();
  names.forEach((name, i) => {
    const known = allNames.indexOf(name);
    all[known < 0 ? allNames.push(name) - 1 : known] = columns[i]!;
  });
  return batchFromColumns(allNames, all, batch.numRows);
}

/** A batch of named columns, whatever their encodings. */
export function batchFromColumns(
  names: readonly string[],
  columns: readonly Data[],
  length: number,
): RecordBatch {
  const plain = columns.map(plainColumn);
  return batchOf(
    schemaOf(
      names,
      plain.map((column) => column.type),
    ),
    plain,
    length,
  );
}
