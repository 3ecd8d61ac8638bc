import type { Data, DataType, RecordBatch, Schema } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { inColumn } from "./column-error.ts";
import { columnOf } from "./column-of.ts";
import { fromArrow, isArrowMap } from "./from-arrow.ts";
import { fieldOf, keysOf } from "./records.ts";
import { schemaOf } from "./schema-of.ts";
import { Decimal } from "./value.ts";
import { className, describeValue } from "./value-kind.ts";
import { Opaque } from "./opaque.ts";

type ColumnMaker = (cells: readonly unknown[], hint: DataType | undefined, name: string) => Data;

/** Columns come in first-seen order, and a missing cell is null. A hint keeps the types of columns of its names. */
export function batchFromRows(
  rows: readonly object[],
  hint?: Schema,
  make: ColumnMaker = columnOf,
): RecordBatch {
  const records: object[] = [];
  for (const row of rows) {
    if (!isRow(row))
      throw new TypeError(
        `Expected each row to be an object, but row ${records.length} is ${describeValue(row)}`,
      );
    records.push(fromArrow(row));
  }
  const hints = hint?.fields ?? [];
  const names = keysOf(records, hints);
  const columns = names.map((name, i) => {
    const field = hints[i]?.name === name ? hints[i] : hints.find((candidate) => candidate.name === name);
    try {
      return make(fieldOf(records, name), field?.type as DataType | undefined, name);
    } catch (error) {
      throw inColumn(name, error);
    }
  });
  return batchOf(
    schemaOf(
      names,
      columns.map((column) => column.type),
    ),
    columns,
    rows.length,
  );
}

export function isRow(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  if (value.constructor === Object) return true;
  if (value instanceof Decimal || value instanceof Opaque || isArrowMap(value)) return false;
  const name = className(value);
  return name === "Object" || name === "Row";
}
