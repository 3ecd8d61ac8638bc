// Data files are never changed. Adding rows gives a new description of the table, and leaves the old one valid.
import { crc32 } from "node:zlib";
import type { RecordBatch, Schema } from "apache-arrow";
import { BATCH_ROWS } from "../../tables/batch-size.ts";
import { createParquetEncoder } from "../../files/parquet/parquet-encoding.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { conform } from "../../tables/conform.ts";
import { sliceBatch } from "../../tables/slice-batch.ts";
import type { Files } from "../files/files.ts";
import { newDataPath } from "../layout.ts";
import { UnfitTime } from "./leaf-mapping.ts";
import { readTable } from "./read-table.ts";
import { type DataFile, encodeSchema, type StoredTable } from "./stored-table.ts";
import { type TableMapping, tableMapping } from "./table-mapping.ts";
import { weightOf } from "../../tables/weight-of.ts";

/** A data file is made and read whole, so this bounds memory too. */
const FILE_WEIGHT = 16 * 2 ** 20;
const ROW_GROUP_WEIGHT = 4 * 2 ** 20;
const FILES_PER_MERGE = 8;

/**
 * `schema` is a plain one that holds the old rows and the new, as a `ColumnMatcher` finds it. If it is not the
 * table's, the old rows are written again: Iceberg's own rules allow too few of the ways a column can widen.
 */
export async function appendRows(
  files: Files,
  table: StoredTable,
  schema: Schema,
  batches: readonly RecordBatch[],
): Promise<StoredTable> {
  const encoded = encodeSchema(schema);
  const weight = batches.reduce((sum, batch) => sum + weightOf(batch), 0);
  let untouched = encoded === table.schema ? firstToMerge(table.files, weight) : 0;
  let { counted } = table;
  async function* rows(): AsyncGenerator<RecordBatch> {
    if (untouched < table.files.length)
      yield* readTable(files, { ...table, files: table.files.slice(untouched) });
    yield* batches;
  }

  for (;;) {
    try {
      const mapping = tableMapping(schema, counted);
      const written = table.files.slice(0, untouched);
      const groups = inRowGroups(rows(), schema);
      for (let file; (file = await writeDataFile(files, newDataPath(table.name), mapping, groups));)
        written.push(file);
      return { name: table.name, schema: encoded, counted, files: written };
    } catch (cause) {
      if (!(cause instanceof UnfitTime) || counted.includes(cause.column)) throw cause;
      counted = [...counted, cause.column];
      untouched = 0;
    }
  }
}

/**
 * Small files at the end are merged with the new rows once there are enough. A file joins only if what follows
 * it weighs three times as much, so a row is rewritten only a few times, and few small files remain.
 */
function firstToMerge(files: readonly DataFile[], added: number): number {
  let first = files.length;
  for (let at = files.length - 1, after = added; at >= 0; at--) {
    const { weight } = files[at]!;
    if (after + weight > FILE_WEIGHT) break;
    if (3 * weight <= after) first = at;
    after += weight;
  }
  return files.length - first + 1 >= FILES_PER_MERGE ? first : files.length;
}

async function* inRowGroups(rows: AsyncIterable<RecordBatch>, schema: Schema): AsyncGenerator<RecordBatch> {
  let waiting: RecordBatch[] = [];
  let [count, weight] = [0, 0];
  for await (const batch of rows) {
    const fitting = Math.ceil((batch.numRows * ROW_GROUP_WEIGHT) / weightOf(batch));
    const step = Math.min(BATCH_ROWS, fitting);
    for (let start = 0; start < batch.numRows; start += step) {
      const part = conform(sliceBatch(batch, start, start + step), schema);
      waiting.push(part);
      count += part.numRows;
      weight += weightOf(part);
      if (count < BATCH_ROWS && weight < ROW_GROUP_WEIGHT) continue;
      yield concatBatches(waiting);
      [waiting, count, weight] = [[], 0, 0];
    }
  }
  if (waiting.length > 0) yield concatBatches(waiting);
}

/** Takes as many groups as fill one file, if any are left. Each is encoded as it comes, so that it can be freed. */
async function writeDataFile(
  files: Files,
  path: string,
  mapping: TableMapping,
  groups: AsyncIterator<RecordBatch>,
): Promise<DataFile | undefined> {
  let encoder;
  const parts: Uint8Array[] = [];
  let [rows, weight] = [0, 0];
  while (weight < FILE_WEIGHT) {
    const next = await groups.next();
    if (next.done) break;
    encoder ??= createParquetEncoder(mapping.stored);
    parts.push(encoder.encode(mapping.store(next.value)));
    rows += next.value.numRows;
    weight += weightOf(next.value);
  }
  if (!encoder) return undefined;
  const bytes = Buffer.concat([...parts.splice(0), encoder.finish()]);
  await files.write(path, bytes);
  return { path, rows, bytes: bytes.length, crc32: crc32(bytes), weight };
}
