// Makes rows of the layouts in which pandas writes a whole table as one object.
import type { Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { nameColumns } from "../name-columns.ts";
import { type Json, JsonNumber } from "./json-parser.ts";
import { textOf } from "./json-shape.ts";

export type Orient = NonNullable<ReadOptions["orient"]>;

export interface Frame {
  /** The columns that are known before any row. */
  readonly names: readonly string[];
  /** Those of them that the file declares to be times. */
  readonly timestamps?: readonly string[];
  readonly length: number;
  row(at: number): Map<string, Json>;
}

export function isObject(json: Json | undefined): json is Map<string, Json> {
  return json instanceof Map;
}

/** 0, 1, 2 and so on: the index that says nothing. */
export function isRange(labels: readonly Json[]): boolean {
  return labels.every((label, at) => textOf(label) === String(at));
}

export function frameOf(whole: Json, orient: "columns" | "index" | "split" | "table", warn: Warn): Frame {
  const frame = isObject(whole) && frames[orient](whole, warn);
  if (!frame) throw new Error(`"orient" is "${orient}", but it is not ${expected[orient]}.`);
  return frame;
}

const expected = {
  columns: "an object of objects, or of equally long lists",
  index: "an object",
  split: 'an object with "columns", and a list as long as that for each row in "data"',
  table: 'an object with "schema", and an object for each row in "data"',
};

const frames = {
  columns(whole: Map<string, Json>): Frame | undefined {
    const names = [...whole.keys()];
    const columns = [...whole.values()];
    const rowOf = (cells: Json[]) => new Map(names.map((name, at) => [name, cells[at]!]));
    if (columns.every(isObject)) {
      const keys = new Set<string>();
      for (const column of columns) for (const key of column.keys()) keys.add(key);
      const labels = [...keys];
      const row = (at: number) => rowOf(columns.map((column) => column.get(labels[at]!) ?? null));
      return withIndex({ names, length: labels.length, row }, labelsOf(labels));
    }
    const { length } = Array.isArray(columns[0]) ? columns[0] : [];
    if (!columns.every((column): column is Json[] => Array.isArray(column) && column.length === length))
      return undefined;
    return { names, length, row: (at) => rowOf(columns.map((column) => column[at]!)) };
  },

  index(whole: Map<string, Json>): Frame {
    const rows = Array.from(whole.values(), (row) => (isObject(row) ? row : new Map([["value", row]])));
    const names = new Set<string>();
    for (const row of rows) for (const name of row.keys()) names.add(name);
    return withIndex(
      { names: [...names], length: rows.length, row: (at) => rows[at]! },
      labelsOf([...whole.keys()]),
    );
  },

  split(whole: Map<string, Json>, warn: Warn): Frame | undefined {
    const [data, index = []] = [whole.get("data"), whole.get("index")];
    const header = whole.get("columns") ?? [whole.get("name") ?? "value"];
    if (!Array.isArray(data) || !Array.isArray(header) || !Array.isArray(index)) return undefined;
    if (whole.has("index") && index.length !== data.length)
      throw new Error(`its ${excerpt("index")} has ${index.length} labels for ${data.length} rows.`);
    const rows = whole.has("columns") ? data : data.map((value) => [value]);
    if (!rows.every((row): row is Json[] => Array.isArray(row) && row.length === header.length))
      return undefined;
    const names = nameColumns(header.map(textOf), warn);
    const row = (at: number) => new Map(names.map((name, column) => [name, rows[at]![column]!]));
    return withIndex({ names, length: rows.length, row }, index);
  },

  table(whole: Map<string, Json>): Frame | undefined {
    const [schema, data] = [whole.get("schema"), whole.get("data")];
    const fields = isObject(schema) && schema.get("fields");
    if (!Array.isArray(fields) || !fields.every(isObject) || !Array.isArray(data) || !data.every(isObject))
      return undefined;
    const isIndexed = textOf((schema as Map<string, Json>).get("primaryKey") ?? null) === '["index"]';
    const isIdle = isIndexed && isRange(data.map((row) => row.get("index") ?? null));
    if (isIdle) for (const row of data) row.delete("index");
    const nameOf = (field: Map<string, Json>) => textOf(field.get("name") ?? null);
    return {
      names: fields.map(nameOf).filter((name) => !isIdle || name !== "index"),
      timestamps: fields.filter((field) => field.get("type") === "datetime").map(nameOf),
      length: data.length,
      row: (at) => data[at]!,
    };
  },
};

/** A key is text, whatever the label was. */
function labelsOf(keys: string[]): Json[] {
  return keys.every((key) => /^-?(0|[1-9]\d*)(\.\d+)?$/.test(key))
    ? keys.map((key) => new JsonNumber(key))
    : keys;
}

function withIndex(frame: Frame, labels: readonly Json[]): Frame {
  if (isRange(labels)) return frame;
  let name = "index";
  while (frame.names.includes(name)) name = `_${name}`;
  return {
    names: [name, ...frame.names],
    length: frame.length,
    row: (at) => new Map([[name, labels[at]!], ...frame.row(at)]),
  };
}
