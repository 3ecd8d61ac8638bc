// Decodes a column without lists or structs a page at a time, straight into Arrow's buffers.
import type { Data, DataType } from "apache-arrow";
import type { CompressionCodec, PageHeader, SchemaTree } from "hyparquet";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { viewOf } from "../../tables/column-layout.ts";
import { WholeTable } from "../../tables/whole-table.ts";
import { batchFromColumns } from "../../tables/with-columns.ts";
import { takeColumn } from "../../tables/take-column.ts";
import { buildData } from "../build-data.ts";
import { BARE_VALUES } from "./bare-values.ts";
import type { ArrowColumn } from "./from-parquet.ts";
import { plainReader } from "./plain-values.ts";
import { isRunOfOnes, readHybrid } from "./read-hybrid.ts";

interface Page {
  readonly header: PageHeader;
  readonly body: Uint8Array;
  readonly codec: CompressionCodec;
}

/** The cells of one column chunk, in pieces. `path` leads from the root of the bare schema to the column. */
export function* flatPages(
  chunk: Uint8Array,
  codec: CompressionCodec,
  path: [SchemaTree, SchemaTree],
  column: ArrowColumn,
  rows: number,
): Generator<Data> {
  const { element } = path[1];
  const type: DataType = column.field.type;
  const readPlain = column.isStoredAsIs ? plainReader(element.type!, type) : undefined;
  const parsers = { ...DEFAULT_PARSERS, ...BARE_VALUES.parsers };
  const decoder = {
    ...BARE_VALUES,
    parsers,
    pathInSchema: [],
    type: element.type!,
    element,
    schemaPath: path,
    codec,
  };
  /** hyparquet reads the rarer types and encodings, a value at a time. */
  const readEach = ({ header, body }: Page): Data => {
    const { data = [] } = readPage(readerOf(body), header, decoder, undefined, 0);
    const bare = header.dictionary_page_header ? convert(data, decoder) : data;
    return buildData(type, Array.from(bare as ArrayLike<unknown>, column.convert));
  };
  let dictionary: WholeTable | undefined;
  let positions = new Int32Array(0);
  const reader = readerOf(chunk);
  for (let left = rows; left > 0 && reader.offset < chunk.length;) {
    const header = parquetHeader(reader);
    if (!(header.compressed_page_size >= 0)) throw new RangeError("a page has no size");
    const body = chunk.subarray(reader.offset, (reader.offset += header.compressed_page_size));
    const page = { header, body, codec };
    const entries = header.dictionary_page_header?.num_values;
    if (entries !== undefined) {
      const values = readPlain ? readPlain(unpack(page, 0), entries) : readEach(page);
      dictionary = new WholeTable([batchFromColumns([""], [values], values.length)]);
    }
    const data = header.data_page_header ?? header.data_page_header_v2;
    if (!data) continue;
    const count = data.num_values;
    if (!(count >= 0 && count <= left)) throw new RangeError("a page has more values than there are rows");
    left -= count;
    const usesDictionary = data.encoding.endsWith("_DICTIONARY");
    if (!usesDictionary && !(readPlain && data.encoding === "PLAIN")) {
      yield readEach(page);
      continue;
    }
    const { places, present, bytes } = splitPage(page, count, element.repetition_type !== "REQUIRED");
    if (usesDictionary && positions.length < present) positions = new Int32Array(present);
    if (usesDictionary) yield* lookUp(dictionary!, bytes, positions.subarray(0, present), places);
    else yield places ? takeColumn(readPlain!(bytes, present), places, true) : readPlain!(bytes, count);
  }
}

function readerOf(bytes: Uint8Array): { view: DataView; offset: number } {
  return { view: viewOf(bytes), offset: 0 };
}

/** The page from `start` on, which is the part that may be compressed, in memory of its own. */
function unpack({ header, body, codec }: Page, start: number): Uint8Array {
  const size = header.uncompressed_page_size - start;
  if (size === 0 || codec === "UNCOMPRESSED" || header.data_page_header_v2?.is_compressed === false)
    return new Uint8Array(body.subarray(start));
  return decompressPage(body.subarray(start), size, codec, BARE_VALUES.compressors);
}

/** A page holds no value for a null. Where it has nulls, `places` has each row's value, or -1. */
function splitPage(
  page: Page,
  count: number,
  isOptional: boolean,
): { places?: Int32Array; present: number; bytes: Uint8Array } {
  const v2 = page.header.data_page_header_v2;
  const start = v2 ? v2.repetition_levels_byte_length + v2.definition_levels_byte_length : 0;
  let bytes = unpack(page, start);
  if (!isOptional) return { present: count, bytes };
  let levels = v2 && page.body.subarray(v2.repetition_levels_byte_length, start);
  if (!levels) {
    const encoding = page.header.data_page_header!.definition_level_encoding;
    if (encoding !== "RLE")
      throw new Error(`its nulls are in the old ${encoding} encoding, which is not supported.`);
    levels = bytes.subarray(4, 4 + viewOf(bytes).getUint32(0, true));
    bytes = bytes.subarray(4 + levels.length);
  }
  if (isRunOfOnes(levels, count)) return { present: count, bytes };
  const places = readHybrid(levels, 1, new Int32Array(count));
  let present = 0;
  for (let i = 0; i < count; i++) places[i] = places[i] ? present++ : -1;
  return { places, present, bytes };
}

/** A short page may repeat a long entry any number of times, so this gives several pieces. */
function* lookUp(
  dictionary: WholeTable,
  bytes: Uint8Array,
  entries: Int32Array,
  places?: Int32Array,
): Generator<Data> {
  readHybrid(bytes.subarray(1), bytes[0] ?? 0, entries);
  if (places) for (let i = 0; i < places.length; i++) if (places[i]! >= 0) places[i] = entries[places[i]!]!;
  for (const { data } of dictionary.takeInBatches(places ?? entries)) yield data.children[0]!;
}
