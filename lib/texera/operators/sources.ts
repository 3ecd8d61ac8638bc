import * as v from "valibot";
import { blankOr, count, ExportError, name, oneOf, TYPES } from "../fields.ts";
import { type Step, translation } from "../translation.ts";
import { castTo } from "./columns.ts";

export const textInput = translation(
  {
    textInput: blankOr(v.string(), ""),
    attributeName: blankOr(name, "line"),
    attributeType: blankOr(oneOf({ ...TYPES, "single string": "whole" }), "string"),
    fileScanLimit: blankOr(count),
    fileScanOffset: blankOr(count),
  },
  ({ textInput: text, attributeName: column, attributeType: type, fileScanLimit, fileScanOffset }) => {
    const cast = type !== "text" && type !== "whole" && castTo({ [column]: type });
    if (type === "whole" || type === "binary") return [{ type: "values", rows: [{ [column]: text }] }, cast];
    if (type === "int32" || type === "int64") requireIntegers(text, fileScanLimit, fileScanOffset);
    return [
      { type: "text", text, ...(column !== "line" && { column }) },
      window(fileScanLimit, fileScanOffset),
      cast,
    ];
  },
);

/** `cast` would make 1 of 1.5, where Texera fails. */
function requireIntegers(text: string, limit = Infinity, offset = 0): void {
  const lines = text.split(/\r\n|\n|\r/);
  if (lines.at(-1) === "") lines.pop();
  const at = lines.findIndex(
    (line, n) => n >= offset && n < offset + limit && !/^[+-]?\d+$/.test(line.trim()),
  );
  if (at >= 0)
    throw new ExportError(`line ${at + 1} is not an integer: ${JSON.stringify(lines[at]!.slice(0, 60))}`);
}

const file = {
  fileName: name,
  // `read` takes UTF-8, and UTF-16 by its byte order mark.
  fileEncoding: blankOr(oneOf({ utf_8: true, utf_16: true, us_ascii: true })),
  limit: blankOr(count),
  offset: blankOr(count),
};

/** `read` has two types that Texera lacks. */
const inTexerasTypes: Step = { type: "cast", every: { date: "timestamp", decimal: "float" } };

export const csvFileScan = translation(
  { ...file, customDelimiter: blankOr(v.string(), ","), hasHeader: blankOr(v.boolean(), true) },
  ({ fileName, customDelimiter, hasHeader, limit, offset }, { dataset }) => [
    {
      type: "read",
      path: dataset(fileName),
      format: "csv",
      delimiter: customDelimiter === "\\t" ? "\t" : customDelimiter.charAt(0),
      header: hasHeader,
      unnamed: "column-",
      skip: 0,
      dates: "mdy",
      nulls: [""],
    },
    window(limit, offset),
    inTexerasTypes,
  ],
);

export const jsonlFileScan = translation(
  { ...file, flatten: blankOr(v.boolean(), false) },
  ({ fileName, flatten, limit, offset }, { dataset }) => [
    { type: "read", path: dataset(fileName), format: "jsonl" },
    window(limit, offset),
    { type: "flatten", nested: flatten ? "spread" : "drop" },
    inTexerasTypes,
  ],
);

function window(limit: number | undefined, offset = 0): Step | false {
  return (
    (limit !== undefined || offset > 0) && {
      type: "limit",
      count: limit ?? null,
      ...(offset > 0 && { offset }),
    }
  );
}
