// Each format's code, loaded when it is first used.
import type { Decode, Encoding } from "./codec.ts";
import type { FormatName } from "./formats.ts";

interface Codec {
  decoder(): Promise<Decode>;
  encoder(): Promise<Encoding>;
}

const csv: Codec = {
  decoder: async () => (await import("./csv/read-csv.ts")).readCsv,
  encoder: async () => (await import("./csv/csv-encoding.ts")).csvEncoding,
};
const json: Codec = {
  decoder: async () => (await import("./json/read-json.ts")).readJson,
  encoder: async () => (await import("./json/json-encoding.ts")).jsonEncoding,
};
const parquet: Codec = {
  decoder: async () => (await import("./parquet/read-parquet.ts")).readParquet,
  encoder: async () => (await import("./parquet/parquet-encoding.ts")).parquetEncoding,
};
const arrow: Codec = {
  decoder: async () => (await import("./arrow/read-arrow.ts")).readArrow,
  encoder: async () => (await import("./arrow/arrow-encoding.ts")).arrowEncoding,
};

export const codecs: Readonly<Record<FormatName, Codec>> = {
  csv,
  tsv: csv,
  json,
  jsonl: json,
  parquet,
  arrow,
};
