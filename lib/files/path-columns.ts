// The columns that come from a file's path: its folders named key=value, and the path itself.
import type { Data, DataType, RecordBatch } from "apache-arrow";
import { columnOf } from "../tables/column-of.ts";
import { BOOL, DAY, fieldNames, FLOAT64, INT64, TEXT } from "../tables/column-types.ts";
import { takeColumn } from "../tables/take-column.ts";
import { Day } from "../tables/value.ts";
import { withColumns } from "../tables/with-columns.ts";

const HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";

/** Each gives undefined unless the text is just how its value is written, so that 02134 stays text. */
const READINGS: [type: DataType, read: (text: string) => unknown][] = [
  [INT64, (text) => (/^(0|-?[1-9]\d{0,17})$/.test(text) ? BigInt(text) : undefined)],
  [
    FLOAT64,
    (text) =>
      /\d$/.test(text) && String(Number(text)) === text.replace(/\.0$/, "") ? Number(text) : undefined,
  ],
  [BOOL, (text) => (/^(true|false)$/i.test(text) ? /^t/i.test(text) : undefined)],
  [DAY, dayOf],
  [TEXT, (text) => text],
];

/** Adds them to a batch of the file at that position. A file's own column of a key's name is left as it is. */
export function pathColumns(
  paths: readonly string[],
  { partitioned, fileColumn }: { partitioned: boolean; fileColumn: string | undefined },
): (batch: RecordBatch, file: number) => RecordBatch {
  const keys = partitioned ? paths.map(keysIn) : [];
  const columns = new Map<string, Data>();
  for (const name of new Set(keys.flatMap((own) => [...own.keys()])))
    columns.set(name, typedColumn(keys.map((own) => own.get(name) ?? null)));
  const isKey = fileColumn !== undefined && columns.has(fileColumn);
  if (fileColumn !== undefined) columns.set(fileColumn, columnOf(paths, TEXT));
  return (batch, file) => {
    if (columns.size === 0) return batch;
    const own = fieldNames(batch.schema.fields);
    if (isKey || own.includes(fileColumn!))
      throw new Error(
        `it has a column ${JSON.stringify(fileColumn)} already. Give "fileColumn" another name.`,
      );
    const names = [...columns.keys()].filter((name) => !own.includes(name));
    const rows = new Int32Array(batch.numRows).fill(file);
    return withColumns(
      batch,
      names,
      names.map((name) => takeColumn(columns.get(name)!, rows, false)),
    );
  };
}

/** A value for a folder named key=value, in the form that reads back as it. */
export function partitionText(value: string | null): string {
  return value === null ? HIVE_NULL : value.replaceAll(/[%/\\]/g, encodeURIComponent);
}

function keysIn(path: string): Map<string, string | null> {
  const keys = new Map<string, string | null>();
  for (const folder of path.split("/").slice(0, -1)) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    if (key) keys.set(unescaped(key), value === HIVE_NULL ? null : unescaped(value!));
  }
  return keys;
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // Its percent sign is its own.
    return text;
  }
}

function typedColumn(texts: readonly (string | null)[]): Data {
  const [type, read] = READINGS.find(([, fits]) =>
    texts.every((text) => text === null || fits(text) !== undefined),
  )!;
  return columnOf(
    texts.map((text) => (text === null ? null : read(text))),
    type,
  );
}

function dayOf(text: string): Day | undefined {
  const day = /^\d{4}-\d\d-\d\d$/.test(text) ? new Day(text) : undefined;
  return day && !Number.isNaN(day.getTime()) && day.toJSON() === text ? day : undefined;
}
