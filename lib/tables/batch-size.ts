// How large rows are, and where a batch of them ends.
import { type Data, type RecordBatch, Type } from "apache-arrow";
import { type Elements, itemStart } from "./column-layout.ts";
import { plainColumn } from "./plain-column.ts";

/** The most rows in a batch that is read or taken, and in a Parquet row group that is written. */
export const BATCH_ROWS = 65_536;
/** A batch of long rows ends before it passes this size. A longer row is a batch by itself. */
export const BATCH_BYTES = 16 * 2 ** 20;

/** The size of the rows from `start` up to `end`. Arrow's `byteLength` counts all that a slice was cut from. */
export function bytesOf(batch: RecordBatch, start = 0, end = batch.numRows): number {
  return fieldBytes(batch.data, start, end);
}

function fieldBytes({ children }: Data, start: number, end: number): number {
  let bytes = 0;
  for (const child of children) bytes += cellBytes(child, start, end);
  return bytes;
}

/** No row is larger than this. */
export function widestRow({ data }: RecordBatch): number {
  let bytes = 0;
  for (const column of data.children) {
    const offsets: unknown = column.valueOffsets;
    if (column.children.length > 0 || plainColumn(column) !== column) {
      let widest = 0;
      for (let i = 0; i < column.length; i++) widest = Math.max(widest, cellBytes(column, i, i + 1));
      bytes += widest;
    } else if (offsets instanceof Int32Array) {
      let longest = 0;
      for (let i = 0; i < column.length; i++) longest = Math.max(longest, offsets[i + 1]! - offsets[i]!);
      bytes += 4 + longest;
    } else bytes += cellBytes(column, 0, Math.min(column.length, 1));
  }
  return bytes;
}

export function cellBytes(data: Data, start: number, end: number): number {
  const count = end - start;
  if (count === 0) return 0;
  const { typeId } = data;
  // Looking up the cases below takes longer than a loop's one row is worth.
  if (typeId === Type.Int || typeId === Type.Float) return fixedBytes(data, count);
  switch (typeId) {
    case Type.Null:
      return 0;
    case Type.Bool:
    case Type.Union:
      return count;
    case Type.Utf8:
    case Type.Binary:
      return 4 * count + data.valueOffsets[end] - data.valueOffsets[start];
    case Type.List:
    case Type.Map:
    case Type.FixedSizeList:
      return 4 * count + cellBytes(data.children[0]!, itemStart(data, start), itemStart(data, end));
    case Type.Struct:
      return fieldBytes(data, start, end);
    case Type.Dictionary:
    case Type.LargeUtf8:
    case Type.LargeBinary:
    case Type.LargeList:
    case Type.Utf8View:
    case Type.BinaryView:
      return cellBytes(plainColumn(data), start, end);
    default:
      return fixedBytes(data, count);
  }
}

function fixedBytes({ stride, values }: Data, count: number): number {
  return count * stride * (values as Elements).BYTES_PER_ELEMENT;
}

/** Where the batch that begins at `start` ends, at `limit` or before. Rows are measured only if `widest` is large. */
export function batchEnd(
  start: number,
  limit: number,
  widest: number,
  bytesAt: (row: number) => number,
): number {
  const last = Math.min(limit, start + BATCH_ROWS);
  if ((last - start) * widest <= BATCH_BYTES) return last;
  let end = start + 1;
  for (let bytes = bytesAt(start); end < last; end++) {
    bytes += bytesAt(end);
    if (bytes > BATCH_BYTES) break;
  }
  return end;
}
