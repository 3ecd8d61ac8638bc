import { crc32 } from "node:zlib";
import type { RecordBatch } from "apache-arrow";
import { byteSource } from "../../files/byte-source.ts";
import { emptyBatch } from "../../tables/conform.ts";
import { damageError } from "../damage-error.ts";
import type { Files } from "../files/files.ts";
import { type DataFile, decodeSchema, type StoredTable } from "./stored-table.ts";
import { tableMapping } from "./table-mapping.ts";

/** The rows in order, with the types they were written with. Without rows, one batch that tells any columns. */
export async function* readTable(files: Files, table: StoredTable): AsyncGenerator<RecordBatch> {
  const schema = decodeSchema(table);
  if (schema && table.files.length === 0) yield emptyBatch(schema);
  if (table.files.length === 0) return;
  const { readParquet } = await import("../../files/parquet/read-parquet.ts");
  const mapping = tableMapping(schema, table.counted);
  for (const file of table.files) {
    const bytes = await files.read(file.path);
    if (bytes?.length !== file.bytes || crc32(bytes) !== file.crc32) {
      throw damageError(files.location, [describeFault(table, file, bytes?.length)]);
    }
    for await (const batch of readParquet(byteSource(bytes))) yield mapping.restore(batch);
  }
}

/** For a data file that is not as it was written. */
export function describeFault(table: StoredTable, file: DataFile, size: number | undefined): string {
  const fault =
    size === undefined
      ? "is missing"
      : size === file.bytes
        ? "has been changed: its checksum differs"
        : `has ${size} bytes instead of ${file.bytes}`;
  return `${file.path}, with ${file.rows} of the rows of ${JSON.stringify(table.name)}, ${fault}`;
}
