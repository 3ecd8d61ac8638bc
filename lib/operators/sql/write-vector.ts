// Copies an Arrow column into one of DuckDB's vectors.
import { isUtf8 } from "node:buffer";
import type { Vector } from "@duckdb/node-bindings";
import { type Data, DataType, Type } from "apache-arrow";
import { ColumnError } from "../../tables/column-error.ts";
import {
  type Elements,
  hasBit,
  itemStart,
  nullCount,
  setBit,
  validityOf,
} from "../../tables/column-layout.ts";
import { itemsOf } from "../../tables/concat-columns.ts";
import { duckdb } from "./duckdb.ts";
import { decimalBytes } from "./sql-type.ts";

/** A text's 16 bytes hold its length, and up to this many bytes of its own or else a pointer. */
export const INLINE_BYTES = 12;
export const MICROSECONDS_PER_DAY = 86_400_000_000n;

type IsValid = (index: number) => boolean;

/** The column has a type that `sqlType` gave. DuckDB wants the parts of a null to be null, so `around` says which are. */
export function writeVector(vector: Vector, data: Data, around?: IsValid): void {
  const { type, length } = data;
  if (length === 0) return;
  const isValid = writeValidity(vector, data, around);
  if (nullCount(data) === length && data.children.length === 0 && !data.valueOffsets) return;
  if (DataType.isStruct(type))
    data.children.forEach((child, c) =>
      writeVector(duckdb.struct_vector_get_child(vector, c), child, isValid),
    );
  else if (DataType.isFixedSizeList(type)) {
    const isInValid = isValid && ((i: number) => isValid(Math.floor(i / type.listSize)));
    writeVector(duckdb.array_vector_get_child(vector), itemsOf(data), isInValid);
  } else if (DataType.isList(type) || DataType.isMap(type)) writeLists(vector, data);
  else if (type.typeId === Type.Utf8 || type.typeId === Type.Binary) writeTexts(vector, data, isValid);
  else copy(vector, fixedValues(data));
}

function copy(vector: Vector, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
  // The bindings take no memory that threads share.
  if (buffer instanceof ArrayBuffer) duckdb.copy_data_to_vector(vector, 0, buffer, byteOffset, byteLength);
  else copy(vector, new Uint8Array(buffer, byteOffset, byteLength).slice());
}

function writeValidity(vector: Vector, data: Data, around: IsValid | undefined): IsValid | undefined {
  const own = validityOf(data);
  if (!own && !around) return undefined;
  const bits = new Uint8Array(8 * Math.ceil(data.length / 64));
  for (let i = 0; i < data.length; i++)
    if ((!own || hasBit(own, data.offset + i)) && (!around || around(i))) setBit(bits, i);
  duckdb.vector_ensure_validity_writable(vector);
  duckdb.copy_data_to_vector_validity(vector, 0, bits.buffer, 0, bits.length);
  return (i) => hasBit(bits, i);
}

function writeLists(vector: Vector, data: Data): void {
  const items = itemsOf(data);
  // Each list is a start and a length, of 64 bits.
  const entries = new Int32Array(4 * data.length);
  for (let i = 0; i < data.length; i++) {
    entries[4 * i] = itemStart(data, i) - itemStart(data, 0);
    entries[4 * i + 2] = itemStart(data, i + 1) - itemStart(data, i);
  }
  copy(vector, entries);
  duckdb.list_vector_reserve(vector, items.length);
  duckdb.list_vector_set_size(vector, items.length);
  writeVector(duckdb.list_vector_get_child(vector), items);
}

function writeTexts(vector: Vector, data: Data, isValid: IsValid | undefined): void {
  const bytes = data.values as Uint8Array;
  const offsets = data.valueOffsets as Int32Array;
  if (data.typeId === Type.Utf8 && !isUtf8(bytes.subarray(offsets[0], offsets[data.length])))
    throw new ColumnError("a text cell is not valid UTF-8");
  const cells = new Uint8Array(16 * data.length);
  const long: number[] = [];
  for (let i = 0; i < data.length; i++) {
    if (isValid && !isValid(i)) continue;
    const start = offsets[i]!;
    const size = offsets[i + 1]! - start;
    if (size > INLINE_BYTES) long.push(i);
    else {
      cells[16 * i] = size;
      for (let k = 0; k < size; k++) cells[16 * i + 4 + k] = bytes[start + k]!;
    }
  }
  copy(vector, cells);
  for (const i of long)
    duckdb.vector_assign_string_element_len(vector, i, bytes.subarray(offsets[i], offsets[i + 1]));
}

function fixedValues(data: Data): ArrayBufferView {
  const { type, length, offset } = data;
  const values = data.values as Elements;
  if (type.typeId === Type.Bool)
    return new Uint8Array(length).map((_, i) => Number(hasBit(data.values, offset + i)));
  if (type.typeId === Type.Duration) {
    // An interval is months, days and microseconds. Whole days are given as days, as a difference of timestamps is.
    const intervals = new BigInt64Array(2 * length);
    for (let i = 0; i < length; i++) {
      intervals[2 * i] = ((values[i] as bigint) / MICROSECONDS_PER_DAY) << 32n;
      intervals[2 * i + 1] = (values[i] as bigint) % MICROSECONDS_PER_DAY;
    }
    return intervals;
  }
  const bytes = new Uint8Array(
    values.buffer,
    values.byteOffset,
    length * data.stride * values.BYTES_PER_ELEMENT,
  );
  if (!DataType.isDecimal(type)) return bytes;
  const size = decimalBytes(type.precision);
  return new Uint8Array(length * size).map((_, at) => bytes[16 * Math.floor(at / size) + (at % size)]!);
}
