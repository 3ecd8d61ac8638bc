// The file formats. Each one's code is loaded when it is first used.
import type { Decode, Encoding } from "./codec.ts";

interface Format {
  readonly extensions: readonly string[];
  /** The optional properties of `read` and `write` that mean something for it. */
  readonly options: readonly string[];
  decoder(): Promise<Decode>;
  encoder(): Promise<Encoding>;
}

const textOptions = ["encoding", "types", "nulls", "dates"];
const delimited = {
  options: [
    ...textOptions,
    ...["delimiter", "header", "skip", "decimal", "quotes", "trim", "blankRows", "escapeFormulas", "bom"],
  ],
  decoder: async () => (await import("./csv/read-csv.ts")).readCsv,
  encoder: async () => (await import("./csv/csv-encoding.ts")).csvEncoding,
};
const json = {
  decoder: async () => (await import("./json/read-json.ts")).readJson,
  encoder: async () => (await import("./json/json-encoding.ts")).jsonEncoding,
};

export const formatNames = ["csv", "tsv", "json", "jsonl", "parquet", "arrow"] as const;
export type FormatName = (typeof formatNames)[number];

export const formats: Readonly<Record<FormatName, Format>> = {
  csv: { extensions: ["csv"], ...delimited },
  tsv: { extensions: ["tsv", "tab"], ...delimited },
  json: { extensions: ["json"], options: [...textOptions, "field"], ...json },
  jsonl: { extensions: ["jsonl", "ndjson"], options: textOptions, ...json },
  parquet: {
    extensions: ["parquet", "pq"],
    options: [],
    decoder: async () => (await import("./parquet/read-parquet.ts")).readParquet,
    encoder: async () => (await import("./parquet/parquet-encoding.ts")).parquetEncoding,
  },
  arrow: {
    extensions: ["arrow", "feather", "ipc"],
    options: [],
    decoder: async () => (await import("./arrow/read-arrow.ts")).readArrow,
    encoder: async () => (await import("./arrow/arrow-encoding.ts")).arrowEncoding,
  },
};

export function formatOf(path: string, format: FormatName | undefined): FormatName {
  const extension = /\.([^./\\]*)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  const found = format ?? formatNames.find((name) => formats[name].extensions.includes(extension));
  if (found) return found;
  const advice = /^(xls[xmb]?|ods)$/.test(extension)
    ? "Spreadsheet workbooks are not supported: use CSV"
    : /^(gz|zip|zst|bz2|xz)$/.test(extension)
      ? "Compressed files are not supported"
      : `Set "format" to one of ${formatNames.join(", ")}`;
  throw new Error(`The extension of ${JSON.stringify(path)} names no known format. ${advice}.`);
}
