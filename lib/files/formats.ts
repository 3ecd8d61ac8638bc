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

export const formatNames = ["csv", "tsv", "json", "jsonl", "parquet", "arrow", "xlsx"] as const;
export type FormatName = (typeof formatNames)[number];

export const formats: Readonly<Record<FormatName, Format>> = {
  csv: { extensions: ["csv"], options: delimited },
  tsv: { extensions: ["tsv", "tab", "txt"], options: delimited },
  json: { extensions: ["json"], options: [...text, "field", "orient"] },
  jsonl: { extensions: ["jsonl", "ndjson"], options: text },
  parquet: { extensions: ["parquet", "pq"], options: [] },
  arrow: { extensions: ["arrow", "feather", "ipc"], options: [] },
  xlsx: {
    extensions: ["xlsx", "xlsm"],
    options: ["sheet", "types", "nulls", "dates", "decimal", "header", "unnamed", "skip", "blankRows"],
  },
};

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
  const found = formatNames.find((name) => formats[name].extensions.includes(extension));
  if (found && gzipped.test(path) && !isText(found))
    throw new Error(
      `Only text can be gzipped. If ${JSON.stringify(path)} is plain ${found}, set "format" to "${found}".`,
    );
  if (found) return found;
  const advice = /^(xlsb?|ods)$/.test(extension)
    ? "Save it as .xlsx or CSV"
    : /^(zip|zst|bz2|xz)$/.test(extension)
      ? "Of compressed files, only .gz is supported"
      : `Set "format" to one of ${formatNames.join(", ")}`;
  throw new Error(`The extension of ${JSON.stringify(path)} names no known format. ${advice}.`);
}
