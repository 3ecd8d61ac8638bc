// hyparquet's own conversions round decimals and timestamps, so it is shown a file without annotations.
import { parquetSchema } from "hyparquet";
import type { ColumnChunk, FileMetaData, RowGroup, SchemaElement, SchemaTree } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { decompressLz4Block } from "../lz4.ts";

export const BARE_VALUES = {
  compressors: { ...compressors, LZ4_RAW: decompressLz4Block },
  utf8: false,
  parsers: { timestampFromNanoseconds: (nanoseconds: bigint): bigint => nanoseconds },
};

export interface BareGroup {
  /** The file as if it had one row group, no annotations, and positions for names, which cannot clash. */
  readonly metadata: FileMetaData;
  readonly root: SchemaTree;
  /** By the position of a column that has one. */
  readonly chunks: readonly ColumnChunk[];
}

export function bareGroup(file: FileMetaData, tree: SchemaTree, group: RowGroup): BareGroup {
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
  const metadata = { ...file, schema, num_rows: group.num_rows, row_groups: [{ ...group, columns }] };
  const chunks: ColumnChunk[] = [];
  columns.forEach((column, at) => (chunks[Number(paths[at]![0])] = column));
  return { metadata, root: parquetSchema(metadata), chunks };
}
