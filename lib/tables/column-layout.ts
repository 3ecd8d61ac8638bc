// Arrow's memory layout, in the few forms the kernels need.
// A sliced column's `values` and `valueOffsets` start at its first cell. Its bitmaps start at `offset`.
import { Data, type DataType, Type } from "apache-arrow";
import { OverflowError } from "./column-error.ts";

/** Any typed array. Kernels that only move elements about need not know which. */
export interface Elements {
  [index: number]: number | bigint;
  readonly length: number;
  readonly buffer: ArrayBufferLike;
  readonly byteOffset: number;
  readonly BYTES_PER_ELEMENT: number;
  set(source: Elements, offset: number): void;
  subarray(start: number, end: number): Elements;
}

/** Up to this many cells, a plain loop beats making a view or calling into the engine. */
export const FEW = 32;

export interface Nulls {
  readonly count: number;
  readonly bitmap: Uint8Array | undefined;
}

export const NO_NULLS: Nulls = { count: 0, bitmap: undefined };
/** Arrow's own columns have an empty bitmap where they have no nulls. */
const NO_BITMAP = new Uint8Array(0);

export interface Parts {
  readonly values?: unknown;
  readonly offsets?: Int32Array;
  readonly children?: Data[];
}

export function dataOf(type: DataType, length: number, nulls: Nulls, parts: Parts): Data {
  const buffers = [parts.offsets, parts.values, nulls.bitmap ?? NO_BITMAP];
  return new Data(type, 0, length, nulls.count, buffers as never, parts.children);
}

export function allocate(type: DataType, length: number): Elements {
  return new (type.ArrayType as new (length: number) => Elements)(length);
}

/** The same memory as 32-bit words, low word first. */
export function wordsOf(values: Omit<Elements, "set" | "subarray">): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, (values.length * values.BYTES_PER_ELEMENT) / 4);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function bitmapOf(length: number): Uint8Array {
  return new Uint8Array((length + 7) >> 3);
}

export function hasBit(bitmap: Uint8Array, index: number): boolean {
  return (bitmap[index >> 3]! & (1 << (index & 7))) !== 0;
}

export function setBit(bitmap: Uint8Array, index: number): void {
  bitmap[index >> 3]! |= 1 << (index & 7);
}

/** Arrow miscounts a slice of the null type. */
export function nullCount(data: Data): number {
  return data.typeId === Type.Null ? data.length : Math.max(data.nullCount, 0);
}

/** The bitmap to test at `data.offset + index`, or undefined when no cell is null. */
export function validityOf(data: Data): Uint8Array | undefined {
  if (data.typeId === Type.Null) return bitmapOf(data.offset + data.length);
  return data.nullCount > 0 ? data.nullBitmap : undefined;
}

export function nullsWhere(length: number, isNull: (index: number) => boolean): Nulls {
  const bitmap = bitmapOf(length);
  let count = 0;
  for (let i = 0; i < length; i++) {
    if (isNull(i)) count++;
    else setBit(bitmap, i);
  }
  return count === 0 ? NO_NULLS : { count, bitmap };
}

/** A column's nulls, counted from its first cell. */
export function nullsOf(data: Data): Nulls {
  const bitmap = validityOf(data);
  if (!bitmap) return NO_NULLS;
  if (data.offset === 0) return { count: nullCount(data), bitmap };
  return nullsWhere(data.length, (i) => !hasBit(bitmap, data.offset + i));
}

/** Where the items of a list or map cell start in the child column. */
export function itemStart(data: Data, index: number): number {
  return data.typeId === Type.FixedSizeList ? index * data.stride : Number(data.valueOffsets[index]);
}

export function checkedOffset(offset: number): number {
  if (offset > 0x7fff_ffff)
    throw new OverflowError("more than 2 GiB of text, bytes or list items do not fit one batch");
  return offset;
}
