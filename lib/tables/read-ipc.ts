// All IPC is read through here. Arrow's reader knows no `json`, and gives null for an empty name, which a batch
// then turns into "null".
import { type DataType, type Field, type RecordBatch, RecordBatchReader, type Schema } from "apache-arrow";
import { markedType } from "./column-types.ts";

/** The batches of an IPC stream. */
export function readIpc(bytes: Uint8Array): RecordBatch[] {
  return withEmptyNames(RecordBatchReader.from(bytes).open()).readAll();
}

export function readIpcSchema(bytes: Uint8Array): Schema {
  return withEmptyNames(RecordBatchReader.from(bytes).open()).schema;
}

/** Mends a reader that is open, before it makes its first batch. */
export function withEmptyNames<Reader extends { readonly schema: Schema }>(reader: Reader): Reader {
  mend(reader.schema.fields);
  return reader;
}

function mend(fields: readonly Field<DataType>[]): void {
  for (const field of fields) {
    (field as { name: string | null }).name ??= "";
    (field as { type: DataType }).type = markedType(field);
    mend(field.type.children ?? []);
  }
}
