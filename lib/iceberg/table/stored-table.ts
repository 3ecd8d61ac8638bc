// A table as plain data: enough to read it back, and to write its Iceberg metadata.
import { RecordBatchStreamWriter, type Schema } from "apache-arrow";
import * as v from "valibot";
import { readIpcSchema } from "../../tables/read-ipc.ts";
import { plainSchema } from "../../tables/schema-of.ts";

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const dataFile = v.object({
  path: v.string(),
  rows: count,
  bytes: count,
  crc32: count,
  /** The bytes that its rows take in memory. */
  weight: count,
});

export const storedTable = v.object({
  name: v.string(),
  /** The columns with their Arrow types, as Base64 of an IPC stream. Null if they are unknown. */
  schema: v.nullable(v.string()),
  /** The columns whose dates or times Iceberg's types cannot hold, and which are kept as integers. */
  counted: v.array(v.string()),
  /** In the order of their rows. */
  files: v.array(dataFile),
});

export type DataFile = v.InferOutput<typeof dataFile>;
export type StoredTable = v.InferOutput<typeof storedTable>;

export function emptyTable(name: string): StoredTable {
  return { name, schema: null, counted: [], files: [] };
}

export function totalOf(files: readonly DataFile[], measure: "rows" | "bytes" | "weight"): number {
  return files.reduce((sum, file) => sum + file[measure], 0);
}

const encoded = new WeakMap<Schema, string>();

export function encodeSchema(schema: Schema): string {
  let text = encoded.get(schema);
  if (text === undefined) {
    const writer = new RecordBatchStreamWriter();
    writer.reset(undefined, schema);
    encoded.set(schema, (text = Buffer.from(writer.finish().toUint8Array(true)).toString("base64")));
  }
  return text;
}

export function decodeSchema({ schema }: StoredTable): Schema | undefined {
  if (schema === null) return undefined;
  return plainSchema(readIpcSchema(new Uint8Array(Buffer.from(schema, "base64"))));
}
