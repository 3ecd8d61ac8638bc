import { type Data, Type } from "apache-arrow";
import { ColumnError } from "./column-error.ts";
import {
  allocate,
  bitmapOf,
  checkedOffset,
  dataOf,
  type Elements,
  FEW,
  hasBit,
  NO_NULLS,
  type Nulls,
  nullsWhere,
  setBit,
  validityOf,
  viewOf,
  wordsOf,
} from "./column-layout.ts";
import { nullColumn } from "./null-column.ts";

type Indices = ArrayLike<number>;

/** The cells of a plain column at these positions. `hasGaps` says that some may be -1, which gives null. */
export function takeColumn(data: Data, indices: Indices, hasGaps: boolean): Data {
  const { type } = data;
  const { length } = indices;
  if (type.typeId === Type.Null || data.length === 0) return nullColumn(type, length);
  const nulls = takeNulls(data, indices, hasGaps);
  switch (type.typeId) {
    case Type.Bool:
      return dataOf(type, length, nulls, { values: takeBits(data, indices) });
    case Type.Utf8:
    case Type.Binary: {
      const offsets = takeOffsets(data.valueOffsets, indices);
      return dataOf(type, length, nulls, { offsets, values: takeBytes(data, indices, offsets) });
    }
    case Type.List:
    case Type.Map: {
      const offsets = takeOffsets(data.valueOffsets, indices);
      const items = new Int32Array(offsets[length]!);
      for (let i = 0; i < length; i++) {
        for (let at = offsets[i]!; at < offsets[i + 1]!; at++)
          items[at] = data.valueOffsets[indices[i]!] + at - offsets[i]!;
      }
      return dataOf(type, length, nulls, {
        offsets,
        children: [takeColumn(data.children[0]!, items, false)],
      });
    }
    case Type.FixedSizeList: {
      const { stride } = data;
      const items = new Int32Array(length * stride).map((_, at) => {
        const index = indices[Math.floor(at / stride)]!;
        return index < 0 ? -1 : index * stride + (at % stride);
      });
      return dataOf(type, length, nulls, { children: [takeColumn(data.children[0]!, items, hasGaps)] });
    }
    case Type.Struct:
      return dataOf(type, length, nulls, {
        children: data.children.map((child) => takeColumn(child, indices, hasGaps)),
      });
    case Type.Union:
      throw new ColumnError("Arrow union columns are not supported");
    default:
      return dataOf(type, length, nulls, { values: takeFixed(data, indices) });
  }
}

function takeNulls(data: Data, indices: Indices, hasGaps: boolean): Nulls {
  const validity = validityOf(data);
  if (!validity) return hasGaps ? nullsWhere(indices.length, (i) => indices[i]! < 0) : NO_NULLS;
  return nullsWhere(indices.length, (i) => indices[i]! < 0 || !hasBit(validity, data.offset + indices[i]!));
}

function takeBits({ values, offset }: Data, indices: Indices): Uint8Array {
  const bits = bitmapOf(indices.length);
  for (let i = 0; i < indices.length; i++)
    if (indices[i]! >= 0 && hasBit(values, offset + indices[i]!)) setBit(bits, i);
  return bits;
}

function takeOffsets(source: Int32Array, indices: Indices): Int32Array {
  const offsets = new Int32Array(indices.length + 1);
  let end = 0;
  for (let i = 0; i < indices.length; i++) {
    const index = indices[i]!;
    if (index >= 0) end += source[index + 1]! - source[index]!;
    offsets[i + 1] = checkedOffset(end);
  }
  return offsets;
}

function takeBytes(data: Data, indices: Indices, offsets: Int32Array): Uint8Array {
  const source = data.values as Uint8Array;
  const starts = data.valueOffsets as Int32Array;
  const { length } = indices;
  const bytes = new Uint8Array(offsets[length]!);
  // Among many cells, a short one is copied in whole words. What runs over is covered by the next.
  const words = length > FEW && { from: viewOf(source), to: viewOf(bytes) };
  for (let i = 0, at = 0; i < length; i++) {
    const end = offsets[i + 1]!;
    if (at === end) continue;
    let from = starts[indices[i]!]!;
    if (end - at > 2 * FEW) bytes.set(source.subarray(from, from + end - at), at);
    else if (words && end + 3 <= bytes.length && from + end - at + 3 <= source.length)
      for (; at < end; at += 4, from += 4) words.to.setInt32(at, words.from.getInt32(from, true), true);
    else while (at < end) bytes[at++] = source[from++]!;
    at = end;
  }
  return bytes;
}

function takeFixed({ type, values, stride }: Data, indices: Indices): Elements {
  const source = values as Elements;
  const taken = allocate(type, indices.length * stride);
  const width = source.BYTES_PER_ELEMENT;
  if (indices.length > FEW && width === 8 && stride === 1)
    takePairs(wordsOf(source), wordsOf(taken), indices);
  else if (indices.length > FEW && width === 4 && stride === 1)
    takeSingles(wordsOf(source), wordsOf(taken), indices);
  else if (indices.length > FEW && width >= 4)
    takeWords(wordsOf(source), wordsOf(taken), (stride * width) / 4, indices);
  else {
    for (let i = 0; i < indices.length; i++) {
      const index = indices[i]!;
      if (index >= 0)
        for (let part = 0; part < stride; part++) taken[i * stride + part] = source[index * stride + part]!;
    }
  }
  return taken;
}

/** Every wide type is taken as words, so that the engine sees a single kind of array. */
function takeWords(source: Int32Array, taken: Int32Array, stride: number, indices: Indices): void {
  for (let i = 0, { length } = indices; i < length; i++) {
    const from = indices[i]! * stride;
    if (from >= 0) for (let word = 0; word < stride; word++) taken[i * stride + word] = source[from + word]!;
  }
}

/** The same for the two commonest widths, without an inner loop. */
function takeSingles(source: Int32Array, taken: Int32Array, indices: Indices): void {
  for (let i = 0, { length } = indices; i < length; i++)
    if (indices[i]! >= 0) taken[i] = source[indices[i]!]!;
}

function takePairs(source: Int32Array, taken: Int32Array, indices: Indices): void {
  for (let i = 0, { length } = indices; i < length; i++) {
    const from = indices[i]! << 1;
    if (from < 0) continue;
    taken[i << 1] = source[from]!;
    taken[(i << 1) | 1] = source[from | 1]!;
  }
}
