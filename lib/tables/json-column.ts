import type { Data } from "apache-arrow";
import { nullsWhere } from "./column-layout.ts";
import { JSON_TYPE } from "./column-types.ts";
import { jsonText } from "./json-text.ts";
import { textColumn } from "./text-column.ts";

/** A `json` column of exactly these values. Throws a `ColumnError` for one that JSON lacks. */
export function jsonColumn(values: readonly unknown[]): Data {
  return jsonColumnOfTexts(Array.from(values, (value) => jsonText(value)));
}

/** The texts must be valid JSON, and keep their spelling. JSON's null is the column's null. */
export function jsonColumnOfTexts(texts: readonly (string | null | undefined)[]): Data {
  const cells = texts.map((text) => (text?.trim() === "null" ? undefined : (text ?? undefined)));
  const nulls = nullsWhere(cells.length, (i) => cells[i] === undefined);
  return textColumn(cells, nulls, JSON_TYPE);
}
