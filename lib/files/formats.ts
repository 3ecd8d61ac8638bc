interface Format {
  readonly extensions: readonly string[];
  /** The optional properties of `read` and `write` that mean something for it. */
  readonly options: readonly string[];
}

const text = ["encoding", "types", "nulls", "dates"];
const delimited = [
  ...text,
  "delimiter",
  "header",
  "unnamed",
  "skip",
  "decimal",
  "quotes",
  "trim",
  "blankRows",
  "escapeFormulas",
  "bom",
];

export const formatNames = ["csv", "tsv", "json", "jsonl", "parquet", "arrow"] as const;
export type FormatName = (typeof formatNames)[number];

export const formats: Readonly<Record<FormatName, Format>> = {
  csv: { extensions: ["csv"], options: delimited },
  tsv: { extensions: ["tsv", "tab"], options: delimited },
  json: { extensions: ["json"], options: [...text, "field"] },
  jsonl: { extensions: ["jsonl", "ndjson"], options: text },
  parquet: { extensions: ["parquet", "pq"], options: [] },
  arrow: { extensions: ["arrow", "feather", "ipc"], options: [] },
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
