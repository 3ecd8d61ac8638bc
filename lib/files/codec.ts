// What a format implements. Formats see bytes only, never the file system.
import type { RecordBatch, Schema } from "apache-arrow";
import type { ByteSource } from "./byte-source.ts";
import type { ReadOptions, WriteOptions } from "./file-properties.ts";

export type Warn = (message: string) => void;

/** Every batch has the same columns. A file without rows gives one empty batch if it tells its columns. */
export type Decode = (source: ByteSource, options: ReadOptions, warn: Warn) => AsyncIterable<RecordBatch>;

/** The second pass over a file. */
export type Rows = (source: ByteSource) => AsyncIterable<RecordBatch>;

/** Reads files that do not state their types as one table: surveys each, settles, and then takes their rows. */
export interface TextReader {
  /** `file` names it in messages, where there are several. */
  survey(source: ByteSource, warn: Warn, file?: string): Promise<Rows>;
  /** Gives each column the type that fits it in every file. */
  settle(warn: Warn): void;
}

/** Turns batches of one schema into the successive parts of a file. */
export interface Encoder {
  encode(batch: RecordBatch): Uint8Array | string;
  finish(): Uint8Array | string | AsyncIterable<Uint8Array>;
}

export interface Encoding {
  /** Whether the file states its column types, so that it must be written again when a column widens. */
  readonly typed: boolean;
  createEncoder(schema: Schema, options: WriteOptions): Encoder;
}
