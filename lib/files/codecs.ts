// Each format's code, loaded when it is first used.
import type { Decode, Encoding, TextReader } from "./codec.ts";
import type { ReadOptions } from "./file-properties.ts";
import type { FormatName } from "./formats.ts";

type CreateReader = (options: ReadOptions) => TextReader;

interface Codec {
  reader(): Promise<CreateReader>;
  encoder(): Promise<Encoding>;
  /** The reader's two passes in one, for a single file. */
  decoder(): Promise<Decode>;
}

function codec(reader: Codec["reader"], encoder: Codec["encoder"]): Codec {
  const decode: Decode = async function* (source, options, warn) {
    const file = (await reader())(options);
    const rows = await file.survey(source, warn);
    file.settle(warn);
    yield* rows(source);
  };
  return { reader, encoder, decoder: async () => decode };
}

const csv = codec(
  async () => (await import("./csv/read-csv.ts")).csvReader,
  async () => (await import("./csv/csv-encoding.ts")).csvEncoding,
);
const json = codec(
  async () => (await import("./json/read-json.ts")).jsonReader,
  async () => (await import("./json/json-encoding.ts")).jsonEncoding,
);
const xlsx = codec(
  async () => (await import("./xlsx/read-xlsx.ts")).xlsxReader,
  async () => (await import("./xlsx/xlsx-encoding.ts")).xlsxEncoding,
);
const parquet = codec(
  async () => (await import("./parquet/read-parquet.ts")).parquetReader,
  async () => (await import("./parquet/parquet-encoding.ts")).parquetEncoding,
);
const arrow = codec(
  async () => (await import("./arrow/read-arrow.ts")).arrowReader,
  async () => (await import("./arrow/arrow-encoding.ts")).arrowEncoding,
);

export const codecs: Readonly<Record<FormatName, Codec>> = {
  csv,
  tsv: csv,
  json,
  jsonl: json,
  parquet,
  arrow,
  xlsx,
};
