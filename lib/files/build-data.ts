// Builds Arrow columns from values as Arrow stores them, so that nothing passes through a `Date` or a float.
import { Data, DataType, Type, type Field } from "apache-arrow";

/**
 * A date is its day number, a timestamp its ticks, a decimal its unscaled integer, a struct the list of its
 * fields' values, and a map the list of its entries. Text may be given as its UTF-8 bytes.
 */
export type Stored = null | boolean | number | bigint | string | Uint8Array | readonly Stored[];

const encoder = new TextEncoder();

export function buildData(type: DataType, values: ArrayLike<Stored>): Data {
  const { length } = values;
  if (DataType.isNull(type)) return new Data(type, 0, length, length);
  const validity = new Uint8Array((length + 7) >> 3);
  let nullCount = 0;
  for (let row = 0; row < length; row++) {
    if (values[row] === null) nullCount++;
    else validity[row >> 3]! |= 1 << (row & 7);
  }
  const { offsets, data, children } = layOut(type, values);
  return new Data(type, 0, length, nullCount, [offsets, data, validity] as never, children);
}

function layOut(
  type: DataType,
  values: ArrayLike<Stored>,
): { offsets?: Int32Array; data?: ArrayBufferView; children?: Data[] } {
  const { length } = values;
  switch (type.typeId) {
    case Type.Bool: {
      const data = new Uint8Array((length + 7) >> 3);
      for (let row = 0; row < length; row++) if (values[row]) data[row >> 3]! |= 1 << (row & 7);
      return { data };
    }
    case Type.Utf8:
    case Type.Binary:
      return layOutBytes(values as ArrayLike<string | Uint8Array | null>);
    case Type.FixedSizeBinary: {
      const { byteWidth } = type as DataType & { byteWidth: number };
      const data = new Uint8Array(length * byteWidth);
      for (let row = 0; row < length; row++) data.set((values[row] ?? []) as Uint8Array, row * byteWidth);
      return { data };
    }
    case Type.Decimal: {
      const words = (type as DataType & { bitWidth: number }).bitWidth / 64;
      const data = new BigUint64Array(length * words);
      for (let row = 0; row < length; row++) {
        let rest = (values[row] ?? 0n) as bigint;
        for (let word = 0; word < words; word++, rest >>= 64n) data[row * words + word] = rest;
      }
      return { data: new Uint32Array(data.buffer) };
    }
    case Type.List:
    case Type.Map: {
      const offsets = new Int32Array(length + 1);
      const items: Stored[] = [];
      for (let row = 0; row < length; row++) {
        for (const item of (values[row] ?? []) as Stored[]) items.push(item);
        offsets[row + 1] = items.length;
      }
      return { offsets, children: [buildData((type.children[0] as Field<DataType>).type, items)] };
    }
    case Type.Struct: {
      const rows = values as ArrayLike<readonly Stored[] | null>;
      const child = (field: Field<DataType>, at: number) =>
        buildData(
          field.type,
          Array.from(rows, (row) => row?.[at] ?? null),
        );
      return { children: type.children.map(child) };
    }
    default: {
      const data = new (type.ArrayType as new (length: number) => ArrayBufferView & Stored[])(length);
      for (let row = 0; row < length; row++) if (values[row] !== null) data[row] = values[row]!;
      return { data };
    }
  }
}

function layOutBytes(values: ArrayLike<string | Uint8Array | null>): {
  offsets: Int32Array;
  data: Uint8Array;
} {
  const offsets = new Int32Array(values.length + 1);
  let most = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row] ?? "";
    most += typeof value === "string" ? value.length * 3 : value.length;
  }
  const data = new Uint8Array(most);
  let end = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row] ?? "";
    if (typeof value === "string") {
      // Copying ASCII by hand is several times faster than a call to the encoder for each short text.
      let at = 0;
      for (; at < value.length && value.charCodeAt(at) < 128; at++) data[end++] = value.charCodeAt(at);
      if (at < value.length) end += encoder.encodeInto(value.slice(at), data.subarray(end)).written;
    } else {
      data.set(value, end);
      end += value.length;
    }
    offsets[row + 1] = end;
  }
  return { offsets, data: end === most ? data : data.slice(0, end) };
}
