import { type RecordBatch, RecordBatchReader } from "apache-arrow";
import { restoreEmptyNames } from "./restore-empty-names.ts";

/** The batches of an IPC stream. Names are mended first: making a batch would turn an empty one into "null". */
export function readIpc(bytes: Uint8Array): RecordBatch[] {
  const reader = RecordBatchReader.from(bytes).open();
  restoreEmptyNames(reader.schema.fields);
  return reader.readAll();
}
