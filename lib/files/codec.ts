// What a format implements. Formats see bytes only, never the file system.
import type { RecordBatch, Schema } from "apache-arrow";
import type { ByteSource } from "./byte-source.ts";
import type { ReadOptions, WriteOptions } from "./file-properties.ts";

/** The most rows in a batch that is read, and in a Parquet row group that is written. */
export const batchRows = 65_536;
/** A batch of long rows ends early, at about this size. */
export const batchBytes = 16 * 2 ** 20;

export type Warn = (message: string) => void;

/** Every batch has the same columns. A file without rows gives one empty batch if it tells its columns. */
export type Decode = (source: ByteSource, options: ReadOptions, warn: Warn) => AsyncIterable<RecordBatch>;

/** Turns batches of one schema into the successive parts of a file. */
export interface Encoder {
  encode(batch: RecordBatch): Uint8Array | string;
  finish(): Uint8Array | string;
}

export interface Encoding {
  /** Whether the file states its column types, so that it must be written again when a column widens. */
  readonly typed: boolean;
  createEncoder(schema: Schema, options: WriteOptions): Encoder;
}
