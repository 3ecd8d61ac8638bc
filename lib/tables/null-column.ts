import { Data, type DataType, makeData, Type } from "apache-arrow";
import { allocate, bitmapOf, dataOf } from "./column-layout.ts";
import { childTypes } from "./column-types.ts";

/** A column of nulls, of a plain type. Every buffer has its full size, as other Arrow readers demand. */
export function nullColumn(type: DataType, length: number): Data {
  if (type.typeId === Type.Null) return new Data(type, 0, length, length);
  if (type.typeId === Type.Union && length === 0) return makeData({ type });
  const nulls = { count: length, bitmap: bitmapOf(length) };
  const { stride } = new Data(type, 0, 0);
  const children = (size: number): Data[] => childTypes(type).map((child) => nullColumn(child, size));
  switch (type.typeId) {
    case Type.Bool:
      return dataOf(type, length, nulls, { values: bitmapOf(length) });
    case Type.Utf8:
    case Type.Binary:
      return dataOf(type, length, nulls, { offsets: new Int32Array(length + 1), values: new Uint8Array(0) });
    case Type.List:
    case Type.Map:
      return dataOf(type, length, nulls, { offsets: new Int32Array(length + 1), children: children(0) });
    case Type.FixedSizeList:
    case Type.Struct:
      return dataOf(type, length, nulls, { children: children(length * stride) });
    default:
      return dataOf(type, length, nulls, { values: allocate(type, length * stride) });
  }
}
