import type { Data, RecordBatch, Schema } from "apache-arrow";
import { nearest } from "../validation/nearest.ts";
import { ColumnError } from "./column-error.ts";
import { fieldNames, NULL } from "./column-types.ts";
import { nullColumn } from "./null-column.ts";

const MOST_LISTED = 20;

/** The error for a column that is not there. */
export function missingColumn(name: string, schema: Schema): ColumnError {
  const names = fieldNames(schema.fields);
  const close = nearest(name, names);
  const missing = `There is no column ${JSON.stringify(name)}${close === undefined ? "." : `; did you mean ${JSON.stringify(close)}?`}`;
  if (names.length === 0) return new ColumnError(`${missing} The table has no columns.`, name);
  const listed = names.slice(0, MOST_LISTED).map((known) => JSON.stringify(known));
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : "";
  return new ColumnError(`${missing} The columns are ${listed.join(", ")}${more}.`, name);
}

/** A batch's column. Where there is none of that name it throws, unless the batch has no rows. */
export function columnNamed(batch: RecordBatch, name: string): Data {
  const column = batch.data.children[batch.schema.fields.findIndex((field) => field.name === name)];
  if (column) return column;
  if (batch.numRows > 0) throw missingColumn(name, batch.schema);
  return nullColumn(NULL, 0);
}
