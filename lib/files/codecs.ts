// Each format's code, loaded when it is first used.
import type { Encoding, TextReader } from "./codec.ts";
import type { ReadOptions } from "./file-properties.ts";
import type { FormatName } from "./formats.ts";

interface Codec {
  reader(): Promise<(options: ReadOptions) => TextReader>;
  encoder(): Promise<Encoding>;
}

const csv: Codec = {
  reader: async () => (await import("./csv/read-csv.ts")).csvReader,
  encoder: async () => (await import("./csv/csv-encoding.ts")).csvEncoding,
};
const json: Codec = {
  reader: async () => (await import("./json/read-json.ts")).jsonReader,
  encoder: async () => (await import("./json/json-encoding.ts")).jsonEncoding,
};
const xlsx: Codec = {
  reader: async () => (await import("./xlsx/read-xlsx.ts")).xlsxReader,
  encoder: async () => (await import("./xlsx/xlsx-encoding.ts")).xlsxEncoding,
};
const parquet: Codec = {
  reader: async () => (await import("./parquet/read-parquet.ts")).parquetReader,
  encoder: async () => (await import("./parquet/parquet-encoding.ts")).parquetEncoding,
};
const arrow: Codec = {
  reader: async () => (await import("./arrow/read-arrow.ts")).arrowReader,
  encoder: async () => (await import("./arrow/arrow-encoding.ts")).arrowEncoding,
};

export const codecs: Readonly<Record<FormatName, Codec>> = {
  csv,
  tsv: csv,
  json,
  jsonl: json,
  parquet,
  arrow,
  xlsx,
};
