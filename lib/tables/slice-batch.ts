import { type Data, type RecordBatch, Type } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { nullColumn } from "./null-column.ts";
import { plainSchema } from "./schema-of.ts";
import { takeColumn } from "./take-column.ts";

/** Rows `start` up to `end`, both kept within the batch. */
export function sliceBatch(batch: RecordBatch, start: number, end: number): RecordBatch {
  const { schema, data } = batch;
  const from = Math.min(Math.max(start, 0), data.length);
  const length = Math.max(Math.min(end, data.length) - from, 0);
  if (length === data.length) return batch;
  if (length === 1 && plainSchema(schema) === schema) {
    // A copy of one row is quicker than views, and does not drag whole bitmaps into IPC.
    const row = [from];
    return batchOf(
      schema,
      data.children.map((column) => takeColumn(column, row, false)),
      1,
    );
  }
  return batchOf(
    schema,
    data.children.map((column) => sliceColumn(column, from, length)),
    length,
  );
}

export function sliceColumn(data: Data, start: number, length: number): Data {
  if (length === data.length) return data;
  return data.typeId === Type.Null ? nullColumn(data.type, length) : data.slice(start, length);
}
