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
  "escape",
  "trim",
  "blankRows",
  "escapeFormulas",
  "bom",
];

const gzipped = /\.gz$/i;

/** Those that are both read and written. */
export const formatNames = ["csv", "tsv", "json", "jsonl", "parquet", "arrow"] as const;
export const readFormatNames = [...formatNames, "xlsx"] as const;
export type FormatName = (typeof readFormatNames)[number];

export const formats: Readonly<Record<FormatName, Format>> = {
  csv: { extensions: ["csv"], options: delimited },
  tsv: { extensions: ["tsv", "tab", "txt"], options: delimited },
  json: { extensions: ["json"], options: [...text, "field", "orient"] },
  jsonl: { extensions: ["jsonl", "ndjson"], options: text },
  parquet: { extensions: ["parquet", "pq"], options: [] },
  arrow: { extensions: ["arrow", "feather", "ipc"], options: [] },
  xlsx: {
    extensions: ["xlsx", "xlsm"],
    options: ["sheet", "types", "nulls", "dates", "header", "unnamed", "skip", "blankRows"],
  },
};

export const workbooksAreOnlyRead = 'Excel workbooks are only read. For Excel, write CSV with "bom": true.';

/** Other formats compress their parts themselves. */
function isText(format: FormatName): boolean {
  return formats[format].options.includes("encoding");
}

/** Whether `write` packs the file. `read` goes by the bytes. */
export function isGzipped(path: string, format?: FormatName): boolean {
  return gzipped.test(path) && (!format || isText(format));
}

export function formatOf(path: string, format: FormatName | undefined): FormatName {
  if (format) return format;
  const extension = /\.([^./\\]*)$/.exec(path.replace(gzipped, ""))?.[1]?.toLowerCase() ?? "";
  const found = readFormatNames.find((name) => formats[name].extensions.includes(extension));
  if (found && gzipped.test(path) && !isText(found))
    throw new Error(
      `Only text can be gzipped. If ${JSON.stringify(path)} is plain ${found}, set "format" to "${found}".`,
    );
  if (found) return found;
  const advice = /^(xlsb?|ods)$/.test(extension)
    ? "Save it as .xlsx or CSV"
    : /^(zip|zst|bz2|xz)$/.test(extension)
      ? "Of compressed files, only .gz is supported"
      : `Set "format" to one of ${readFormatNames.join(", ")}`;
  throw new Error(`The extension of ${JSON.stringify(path)} names no known format. ${advice}.`);
}
