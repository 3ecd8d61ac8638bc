// Reads Parquet a row group at a time.
import { Schema, type Field, type RecordBatch } from "apache-arrow";
import { parquetMetadataAsync, parquetSchema, type SchemaTree } from "hyparquet";
import { fromBase64 } from "../../tables/base64.ts";
import { batchOf } from "../../tables/batch-of.ts";
import { plainType } from "../../tables/column-types.ts";
import { inBatches } from "../../tables/in-batches.ts";
import { readIpcSchema } from "../../tables/read-ipc.ts";
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import { ownNames, rowsOrColumns, type TypedFile } from "../typed/typed-file.ts";
import { TypedReader } from "../typed/typed-reader.ts";
import { type BareGroup, bareGroup } from "./bare-values.ts";
import { arrowSchemaKey, type ArrowColumn, BeyondNanoseconds, fromParquet } from "./from-parquet.ts";
import { PieceQueue } from "./piece-queue.ts";
import { asyncBufferOf, readColumn } from "./read-column.ts";

/** The batches' fields carry the file's field ids in their metadata, under `fieldIdKey`. */
export async function* readParquet(source: ByteSource): AsyncGenerator<RecordBatch> {
  yield* rowsOrColumns(await openParquet(source, () => {}));
}

export const parquetReader = (): TypedReader => new TypedReader(openParquet);

async function openParquet(source: ByteSource, warn: Warn): Promise<TypedFile> {
  await checkEnds(source);
  const metadata = await parquetMetadataAsync(asyncBufferOf(source), { geoparquet: false });
  const notes = new Map(metadata.key_value_metadata?.map(({ key, value = "" }) => [key, value]));
  const tree = parquetSchema(metadata);
  const filled = metadata.row_groups.filter((group) => group.num_rows > 0n);
  const groups = filled.map((group) => bareGroup(metadata, tree, group));
  const originals = originalFields(notes.get(arrowSchemaKey));
  const columns: ArrowColumn[] = [];
  const farDates: string[] = [];
  for (const [at, node] of tree.children.entries()) {
    const original = originals[at] && plainType(originals[at].type);
    const column = fromParquet(node, original);
    const fits = !hasInt96(node) || (await fitsNanoseconds(source, groups, at, column));
    columns.push(fits ? column : fromParquet(node, original, "microseconds"));
    if (!fits) farDates.push(column.field.name);
  }
  const names = ownNames(
    columns.map(({ field }) => field.name),
    warn,
  );
  const schema = new Schema(columns.map(({ field }, at) => field.clone({ name: names[at]! })));
  return {
    schema,
    pandas: notes.get("pandas"),
    farDates,
    numRows: filled.reduce((rows, group) => rows + Number(group.num_rows), 0),
    async *batches() {
      for (const group of groups) yield* readGroup(source, group, columns, schema);
    },
  };
}

async function* readGroup(
  source: ByteSource,
  group: BareGroup,
  columns: readonly ArrowColumn[],
  schema: Schema,
): AsyncGenerator<RecordBatch> {
  const queues: PieceQueue[] = [];
  for (const [at, column] of columns.entries())
    queues.push(new PieceQueue(await readColumn(source, group, at, column), column.field.type));
  for (let left = Number(group.metadata.num_rows); left > 0;) {
    const ready = queues.map((queue) => queue.fill());
    const short = schema.fields[ready.indexOf(0)];
    if (short) throw new Error(`it is damaged: column "${short.name}" has too few values.`);
    const length = ready.reduce((least, rows) => Math.min(least, rows), left);
    yield* inBatches(
      batchOf(
        schema,
        queues.map((queue) => queue.take(length)),
        length,
      ),
    );
    left -= length;
  }
}

async function checkEnds(source: ByteSource): Promise<void> {
  const magicAt = async (at: number) => String.fromCharCode(...(await source.read(at, at + 4)));
  const head = await magicAt(0);
  if (head === "PARE") throw new Error("it is an encrypted Parquet file, which is not supported.");
  if (head !== "PAR1") throw new Error("it is not a Parquet file.");
  if (source.byteLength < 12 || (await magicAt(source.byteLength - 4)) !== "PAR1") {
    throw new Error("it is cut off: the end of a Parquet file is missing.");
  }
}

function originalFields(encoded: string | undefined): readonly Field[] {
  try {
    return encoded ? readIpcSchema(fromBase64(encoded)).fields : [];
  } catch {
    // It may name a type that Arrow's JavaScript library lacks. The Parquet schema alone is enough.
    return [];
  }
}

function hasInt96({ element, children }: SchemaTree): boolean {
  return element.type === "INT96" || children.some(hasInt96);
}

/** INT96 has no usable statistics, so only reading a column tells whether it holds a date such as 9999-12-31. */
async function fitsNanoseconds(
  source: ByteSource,
  groups: readonly BareGroup[],
  at: number,
  column: ArrowColumn,
): Promise<boolean> {
  try {
    for (const group of groups) Array.from(await readColumn(source, group, at, column));
    return true;
  } catch (error) {
    if (error instanceof BeyondNanoseconds) return false;
    throw error;
  }
}
