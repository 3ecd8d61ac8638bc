// Reads Parquet a row group at a time.
import { Schema, type Field, type RecordBatch } from "apache-arrow";
import { parquetMetadataAsync, parquetRead, parquetSchema } from "hyparquet";
import type { AsyncBuffer, DecodedArray, FileMetaData, RowGroup, SchemaElement, SchemaTree } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { batchOf } from "../../tables/batch-of.ts";
import { plainType } from "../../tables/column-types.ts";
import { readIpcSchema } from "../../tables/read-ipc.ts";
import { buildData, type Stored } from "../build-data.ts";
import type { ByteSource } from "../byte-source.ts";
import { batchRows, type Warn } from "../codec.ts";
import { decompressLz4Block } from "../lz4.ts";
import { nameColumns } from "../name-columns.ts";
import { arrowSchemaKey, fromParquet, type ArrowColumn } from "./from-parquet.ts";
import { fromBase64 } from "../../tables/base64.ts";

/** The batches' fields carry the file's field ids in their metadata, under `fieldIdKey`. */
export async function* readParquet(
  source: ByteSource,
  _?: unknown,
  warn: Warn = () => {},
): AsyncGenerator<RecordBatch> {
  await checkEnds(source);
  const file: AsyncBuffer = {
    byteLength: source.byteLength,
    slice: async (start, end = source.byteLength) => new Uint8Array(await source.read(start, end)).buffer,
  };
  const metadata = await parquetMetadataAsync(file, { geoparquet: false });
  const tree = parquetSchema(metadata);
  const originals = originalFields(metadata);
  const columns = tree.children.map((node, at) =>
    fromParquet(node, originals[at] && plainType(originals[at].type)),
  );
  const written = columns.map(({ field }) => field.name);
  const names = new Set(written).size < written.length ? nameColumns(written, warn) : written;
  const schema = new Schema(columns.map(({ field }, at) => field.clone({ name: names[at]! })));

  const groups = metadata.row_groups.filter((group) => group.num_rows > 0n);
  for (const group of groups) {
    const rows = Number(group.num_rows);
    const pages = await readGroup(file, bareMetadata(metadata, tree, group), columns.length);
    for (let start = 0; start < rows; start += batchRows) {
      const length = Math.min(batchRows, rows - start);
      const data = columns.map((column, at) =>
        buildData(column.field.type, cellsOf(column, pages[at]!, start, length)),
      );
      yield batchOf(schema, data, length);
    }
  }
  if (groups.length === 0 && columns.length > 0) {
    yield batchOf(
      schema,
      columns.map(({ field }) => buildData(field.type, [])),
      0,
    );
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

function originalFields(metadata: FileMetaData): readonly Field[] {
  const encoded = metadata.key_value_metadata?.find(({ key }) => key === arrowSchemaKey)?.value;
  if (!encoded) return [];
  try {
    const bytes = fromBase64(encoded);
    return readIpcSchema(bytes).fields;
  } catch {
    // It may name a type that Arrow's JavaScript library lacks. The Parquet schema alone is enough.
    return [];
  }
}

/** The file as if it had one row group, no annotations, and positions for names, which cannot clash. */
function bareMetadata(metadata: FileMetaData, tree: SchemaTree, group: RowGroup): FileMetaData {
  const schema: SchemaElement[] = [];
  const paths: string[][] = [];
  const visit = ({ element, children }: SchemaTree, path: string[]) => {
    const { type, type_length, repetition_type, num_children } = element;
    schema.push({ name: path.at(-1) ?? "schema", type, type_length, repetition_type, num_children });
    if (children.length === 0) paths.push(path);
    for (const [at, child] of children.entries()) visit(child, [...path, String(at)]);
  };
  visit(tree, []);
  const columns = group.columns.map((column, at) => ({
    ...column,
    meta_data: column.meta_data && { ...column.meta_data, path_in_schema: paths[at]! },
  }));
  return { ...metadata, schema, num_rows: group.num_rows, row_groups: [{ ...group, columns }] };
}

/** Each column's pages, in order. */
async function readGroup(
  file: AsyncBuffer,
  metadata: FileMetaData,
  width: number,
): Promise<DecodedArray[][]> {
  const pages = Array.from({ length: width }, (): DecodedArray[] => []);
  await parquetRead({
    file,
    metadata,
    compressors: { ...compressors, LZ4_RAW: decompressLz4Block },
    utf8: false,
    parsers: { timestampFromNanoseconds: (nanoseconds) => nanoseconds },
    onChunk: ({ columnName, columnData }) => pages[Number(columnName)]!.push(columnData),
  });
  return pages;
}

function cellsOf(
  { field, convert }: ArrowColumn,
  pages: readonly DecodedArray[],
  start: number,
  length: number,
): Stored[] {
  const cells: Stored[] = [];
  let first = start;
  for (const page of pages) {
    for (let at = first; at < page.length && cells.length < length; at++) cells.push(convert(page[at]));
    first = Math.max(0, first - page.length);
  }
  if (cells.length < length) throw new Error(`it is damaged: column "${field.name}" has too few values.`);
  return cells;
}
