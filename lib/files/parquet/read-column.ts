import type { Data } from "apache-arrow";
import { type AsyncBuffer, type DecodedArray, type FileMetaData, parquetRead } from "hyparquet";
import { buildData } from "../build-data.ts";
import type { ByteSource } from "../byte-source.ts";
import { BARE_VALUES, type BareGroup } from "./bare-values.ts";
import { flatPages } from "./flat-pages.ts";
import type { ArrowColumn } from "./from-parquet.ts";

/** Few enough that long cells do not overflow a piece. */
const NESTED_ROWS = 1024;

/** The cells of the column at this position, in pieces. */
export async function readColumn(
  source: ByteSource,
  { metadata, root, chunks }: BareGroup,
  at: number,
  column: ArrowColumn,
): Promise<Iterable<Data>> {
  const node = root.children[at]!;
  if (node.children.length > 0 || node.element.repetition_type === "REPEATED")
    return nestedPieces(await readNested(source, metadata, node.element.name), column);
  const { file_path: elsewhere, meta_data: chunk } = chunks[at]!;
  if (elsewhere) throw new Error(`it only describes other files, such as "${elsewhere}".`);
  const start = Number(chunk!.dictionary_page_offset || chunk!.data_page_offset);
  const bytes = await source.read(start, start + Number(chunk!.total_compressed_size));
  return flatPages(bytes, chunk!.codec, [root, node], column, Number(metadata.num_rows));
}

async function readNested(source: ByteSource, metadata: FileMetaData, name: string): Promise<DecodedArray[]> {
  const pages: DecodedArray[] = [];
  await parquetRead({
    ...BARE_VALUES,
    file: asyncBufferOf(source),
    metadata,
    columns: [name],
    onChunk: ({ columnData }) => pages.push(columnData),
  });
  return pages;
}

function* nestedPieces(pages: readonly DecodedArray[], { field, convert }: ArrowColumn): Generator<Data> {
  for (const page of pages) {
    for (let start = 0; start < page.length; start += NESTED_ROWS)
      yield buildData(field.type, Array.from(page.slice(start, start + NESTED_ROWS) as unknown[], convert));
  }
}

export function asyncBufferOf(source: ByteSource): AsyncBuffer {
  return {
    byteLength: source.byteLength,
    slice: async (start, end = source.byteLength) => new Uint8Array(await source.read(start, end)).buffer,
  };
}
