// What a format implements. Formats see bytes only, never the file system.
import type { RecordBatch, Schema } from "apache-arrow";
import type { ByteSource } from "./byte-source.ts";
import type { WriteOptions } from "./file-properties.ts";

export type Warn = (message: string) => void;

/** The second pass over a file. Every batch has the same columns, and without rows one empty batch tells any. */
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
