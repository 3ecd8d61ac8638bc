import { type Data, type DataType, Type } from "apache-arrow";
import { ColumnError } from "./column-error.ts";
import {
  allocate,
  bitmapOf,
  checkedOffset,
  dataOf,
  type Elements,
  FEW,
  hasBit,
  itemStart,
  NO_NULLS,
  nullCount,
  setBit,
  validityOf,
} from "./column-layout.ts";
import { childTypes } from "./column-types.ts";
import { nullColumn } from "./null-column.ts";
import { sliceColumn } from "./slice-batch.ts";

/** One column of the cells of several, which all have this plain type. */
export function concatColumns(type: DataType, columns: readonly Data[]): Data {
  const parts = columns.filter((part) => part.length > 0);
  if (parts.length === 1) return parts[0]!;
  let length = 0;
  let count = 0;
  for (const part of parts) {
    length += part.length;
    count += nullCount(part);
  }
  if (count === length) return nullColumn(type, length);
  const nulls = count === 0 ? NO_NULLS : { count, bitmap: concatBits(parts, length, validityOf) };
  switch (type.typeId) {
    case Type.Bool:
      return dataOf(type, length, nulls, {
        values: concatBits(parts, length, (part) => part.values as Uint8Array),
      });
    case Type.Utf8:
    case Type.Binary: {
      const offsets = concatOffsets(parts, length);
      const values = allocate(type, offsets[length]!);
      let at = 0;
      for (const part of parts)
        at = copy(part.values, part.valueOffsets[0], part.valueOffsets[part.length], values, at);
      return dataOf(type, length, nulls, { offsets, values });
    }
    case Type.List:
    case Type.Map:
    case Type.FixedSizeList: {
      const offsets = type.typeId === Type.FixedSizeList ? undefined : concatOffsets(parts, length);
      return dataOf(type, length, nulls, {
        offsets,
        children: [concatColumns(childTypes(type)[0]!, parts.map(itemsOf))],
      });
    }
    case Type.Struct: {
      const children = childTypes(type).map((child, c) =>
        concatColumns(
          child,
          parts.map((part) => part.children[c]!),
        ),
      );
      return dataOf(type, length, nulls, { children });
    }
    case Type.Union:
      throw new ColumnError("Arrow union columns are not supported");
    default: {
      const { stride } = parts[0]!;
      const values = allocate(type, length * stride);
      let at = 0;
      for (const part of parts) at = copy(part.values, 0, part.length * stride, values, at);
      return dataOf(type, length, nulls, { values });
    }
  }
}

/** The part of a list or map column's child that its cells use. */
export function itemsOf(list: Data): Data {
  if (list.length === 0) return sliceColumn(list.children[0]!, 0, 0);
  const start = itemStart(list, 0);
  return sliceColumn(list.children[0]!, start, itemStart(list, list.length) - start);
}

/** Offsets into the parts' items laid end to end. */
export function concatOffsets(parts: readonly Data[], length: number): Int32Array {
  const offsets = new Int32Array(length + 1);
  let at = 0;
  for (const part of parts) {
    const shift = offsets[at]! - itemStart(part, 0);
    checkedOffset(shift + itemStart(part, part.length));
    const source: unknown = part.valueOffsets;
    if (source instanceof Int32Array)
      for (let i = 1; i <= part.length; i++) offsets[++at] = shift + source[i]!;
    else for (let i = 1; i <= part.length; i++) offsets[++at] = shift + itemStart(part, i);
  }
  return offsets;
}

/** A part without a bitmap has all its bits set. */
function concatBits(
  parts: readonly Data[],
  length: number,
  bitsOf: (part: Data) => Uint8Array | undefined,
): Uint8Array {
  const bits = bitmapOf(length);
  let at = 0;
  for (const part of parts) {
    const source = bitsOf(part);
    for (let i = 0; i < part.length; i++, at++)
      if (!source || hasBit(source, part.offset + i)) setBit(bits, at);
  }
  return bits;
}

function copy(source: Elements, start: number, end: number, target: Elements, at: number): number {
  if (end - start > FEW / 4)
    target.set(start === 0 && end === source.length ? source : source.subarray(start, end), at);
  else for (let i = start; i < end; i++) target[at + i - start] = source[i]!;
  return at + end - start;
}
