// What Parquet and Arrow files have in common: they state their columns before any row is read.
import type { RecordBatch, Schema } from "apache-arrow";
import { batchOf } from "../../tables/batch-of.ts";
import { nullColumn } from "../../tables/null-column.ts";
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import { nameColumns } from "../name-columns.ts";

export interface TypedFile {
  /** Its types are plain. */
  readonly schema: Schema;
  /** The JSON in which pandas describes the DataFrame that it wrote. */
  readonly pandas?: string | undefined;
  /** The frequency of each column that is marked as periods. Of categories, the description does not tell it. */
  readonly periods?: ReadonlyMap<string, string>;
  /** The timestamp columns that are known to hold years which nanoseconds do not reach. */
  readonly farDates?: readonly string[];
  readonly numRows: number;
  /** Each has rows. */
  batches(): AsyncIterable<RecordBatch>;
}

export type OpenTyped = (source: ByteSource, warn: Warn) => Promise<TypedFile>;

/** Without rows, one batch that tells any columns. */
export async function* rowsOrColumns(file: TypedFile): AsyncGenerator<RecordBatch> {
  let hasRows = false;
  for await (const batch of file.batches()) {
    hasRows = true;
    yield batch;
  }
  const columns = hasRows ? [] : file.schema.fields.map(({ type }) => nullColumn(type, 0));
  if (columns.length > 0) yield batchOf(file.schema, columns, 0);
}

export function ownNames(written: string[], warn: Warn): string[] {
  return new Set(written).size < written.length ? nameColumns(written, warn) : written;
}
