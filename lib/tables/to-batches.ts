import { RecordBatch, type Schema, Table } from "apache-arrow";
import { batchFromRows, isRow } from "./batch-from-rows.ts";
import { conform, emptyBatch } from "./conform.ts";
import { buildBatches } from "./in-batches.ts";
import { ownBatch, ownSchema } from "./own-arrow.ts";
import { plainSchema } from "./schema-of.ts";
import { describeValue } from "./value-kind.ts";

/** The batches of whatever a snippet or an operator gave as rows. Their columns have plain types. */
export function toBatches(value: unknown, hint?: Schema): readonly RecordBatch[] {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) return value.length === 0 ? [] : batchesFromRows(value as object[], hint);
  // These two also know the tables of another copy of Arrow.
  if (RecordBatch.isRecordBatch(value)) return [plainBatch(value)];
  if (Table.isTable(value)) return batchesOf(value);
  if (isRow(value)) return [batchFromRows([value], hint)];
  throw new TypeError(
    `Expected a table, a row, a list of rows or null, but received ${describeValue(value)}`,
  );
}

function batchesFromRows(rows: readonly object[], hint: Schema | undefined): RecordBatch[] {
  return buildBatches(0, rows.length, (start, end) =>
    batchFromRows(end - start === rows.length ? rows : rows.slice(start, end), hint),
  );
}

function plainBatch(given: RecordBatch): RecordBatch {
  const batch = ownBatch(given);
  return conform(batch, plainSchema(batch.schema));
}

function batchesOf({ batches, schema }: Table): readonly RecordBatch[] {
  const filled = batches.filter((batch) => batch.numRows > 0);
  if (filled.length > 0) return filled.map(plainBatch);
  return schema.fields.length > 0 ? [emptyBatch(ownSchema(schema))] : [];
}
