// Parquet's plain encoding, which for most types is nearly Arrow's layout.
import { type Data, DataType, Type } from "apache-arrow";
import type { ParquetType } from "hyparquet";
import { allocate, dataOf, FEW, NO_NULLS, viewOf } from "../../tables/column-layout.ts";

/** It takes the bytes over, since fresh memory for each page would set off the collector. */
export type PlainReader = (bytes: Uint8Array, count: number) => Data;

const WIDTHS: Partial<Record<ParquetType, number>> = { INT32: 4, FLOAT: 4, INT64: 8, DOUBLE: 8 };

/** Undefined where each value has to be converted by itself. */
export function plainReader(physical: ParquetType, type: DataType): PlainReader | undefined {
  if (physical === "BYTE_ARRAY" && (type.typeId === Type.Utf8 || type.typeId === Type.Binary))
    return (bytes, count) => readByteArrays(type, bytes, count);
  if (physical === "BOOLEAN" && type.typeId === Type.Bool)
    return (bytes, count) => dataOf(type, count, NO_NULLS, { values: first(bytes, (count + 7) >> 3) });
  const width = WIDTHS[physical];
  const isNumber = [Type.Int, Type.Float, Type.Date, Type.Time, Type.Timestamp, Type.Duration];
  if (!width || !isNumber.includes(type.typeId)) return undefined;
  const ArrayType = type.ArrayType as new (
    from: ArrayBufferLike | Int32Array,
    start?: number,
    count?: number,
  ) => unknown;
  const size = allocate(type, 0).BYTES_PER_ELEMENT;
  if (size !== width && !(DataType.isInt(type) && size < 4 && width === 4)) return undefined;
  return (bytes, count) => {
    const { buffer, byteOffset } = first(bytes, count * width);
    return dataOf(type, count, NO_NULLS, {
      values:
        size === width
          ? new ArrayType(buffer, byteOffset, count)
          : new ArrayType(new Int32Array(buffer, byteOffset, count)),
    });
  };
}

/** Starts at a multiple of 8 as typed arrays must. */
function first(bytes: Uint8Array, length: number): Uint8Array {
  if (length > bytes.length) throw new RangeError("a page is too short");
  return bytes.byteOffset % 8 === 0 ? bytes.subarray(0, length) : new Uint8Array(bytes.subarray(0, length));
}

/** Each value follows its length, and is moved up to the one before. */
function readByteArrays(type: DataType, bytes: Uint8Array, count: number): Data {
  const view = viewOf(bytes);
  const offsets = new Int32Array(count + 1);
  let end = 0;
  for (let i = 0, at = 0; i < count; i++) {
    const length = view.getUint32(at, true);
    at += 4;
    if (at + length > bytes.length) throw new RangeError("a page is too short");
    // A short one is moved in whole words, which run over by less than the room that its length took.
    if (length > 4 * FEW || at + length + 3 > bytes.length) bytes.copyWithin(end, at, at + length);
    else for (let k = 0; k < length; k += 4) view.setInt32(end + k, view.getInt32(at + k, true), true);
    at += length;
    offsets[i + 1] = end += length;
  }
  return dataOf(type, count, NO_NULLS, { offsets, values: bytes.subarray(0, end) });
}
