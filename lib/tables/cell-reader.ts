import type * as arrow from "apache-arrow";
import { type Data, DataType, DateUnit, Precision, Type, UnionMode, util, Vector } from "apache-arrow";
import { FEW, hasBit, itemStart, wordsOf } from "./column-layout.ts";
import { fieldNames, isJson, MILLISECONDS_PER_DAY, NANOSECONDS_PER_UNIT, plainType } from "./column-types.ts";
import { parseJson } from "./parse-json.ts";
import { recordMaker } from "./record-maker.ts";
import { decodeText, textReader } from "./text-reader.ts";
import { Day, Decimal, exactInteger, type Row, Timestamp, type Value } from "./value.ts";

export type CellReader = (index: number) => Value;

const readers = new WeakMap<Data, CellReader>();

/** Reads a column's cells exactly. What it gives is the caller's own: changing it leaves the column alone. */
export function cellReader(data: Data): CellReader {
  if (data.length <= FEW) return nullableReader(data);
  let read = readers.get(data);
  if (!read) readers.set(data, (read = nullableReader(data)));
  return read;
}

/** Every cell of a column. */
export function cellsOf(data: Data): Value[] {
  const read = cellReader(data);
  const cells: Value[] = [];
  for (let i = 0; i < data.length; i++) cells.push(read(i));
  return cells;
}

/** Every cell of a text or `json` column, as it is spelt. */
export function textsOf(data: Data): (string | null)[] {
  const read = nullableReader(data, valueReader);
  return Array.from({ length: data.length }, (_, i) => read(i) as string | null);
}

function nullableReader(data: Data, readerOf = isJson(data.type) ? jsonReader : valueReader): CellReader {
  if (data.length === 0 || data.typeId === Type.Null) return () => null;
  const read = readerOf(data);
  if (data.typeId === Type.Union || data.nullCount <= 0) return read;
  const { nullBitmap, offset } = data;
  return (i) => (hasBit(nullBitmap, offset + i) ? read(i) : null);
}

function jsonReader(data: Data): CellReader {
  const read = valueReader(data);
  return (i) => parseJson(read(i) as string);
}

function valueReader(data: Data): CellReader {
  const { type, values, offset } = data;
  if (DataType.isFloat(type)) return floatReader(values, type);
  if (DataType.isDate(type)) return dayReader(values, type);
  if (DataType.isTimestamp(type)) return timestampReader(values, type);
  if (DataType.isDecimal(type)) return decimalReader(values, type);
  if (DataType.isMap(type)) return mapReader(data, type);
  if (DataType.isUnion(type)) return unionReader(data, type);
  switch (data.typeId) {
    case Type.Int:
    case Type.Time:
    case Type.Duration:
      return integerReader(data);
    case Type.Utf8:
      return textReader(data);
    case Type.Bool:
      return (i) => hasBit(values, offset + i);
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
      return listReader(data);
    case Type.Struct:
      return recordReader(fieldNames(data.type.children), data.children);
    case Type.Dictionary: {
      const read = dictionaryReader(data.dictionary!);
      return (i) => read(Number(values[i]));
    }
    case Type.Interval: {
      const vector = new Vector([data]);
      return (i) => [...(vector.get(i) as Int32Array)];
    }
    case Type.LargeUtf8:
    case Type.Utf8View: {
      const read = bytesReader(data);
      return (i) => {
        const bytes = read(i);
        return decodeText(bytes, 0, bytes.length);
      };
    }
    default: {
      const read = bytesReader(data);
      return (i) => new Uint8Array(read(i));
    }
  }
}

function integerReader(data: Data): CellReader {
  const values = data.values as Int32Array | BigInt64Array;
  if (values instanceof Int32Array) return (i) => values[i]!;
  if (values.BYTES_PER_ELEMENT < 8) return (i) => values[i]!;
  if (data.length <= FEW || values instanceof BigUint64Array) return (i) => exactInteger(values[i]!);
  const words = wordsOf(values);
  return (i) => {
    const number = words[2 * i + 1]! * 2 ** 32 + (words[2 * i]! >>> 0);
    return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : values[i]!;
  };
}

function floatReader(values: Float64Array, type: arrow.Float): CellReader {
  return type.precision === Precision.HALF ? (i) => util.uint16ToFloat64(values[i]!) : (i) => values[i]!;
}

function dayReader(values: Int32Array | BigInt64Array, type: arrow.Date_): CellReader {
  if (type.unit === DateUnit.DAY) return (i) => new Day(Number(values[i]) * MILLISECONDS_PER_DAY);
  // Arrow's JavaScript builder stores times of day in this type, against the format.
  return (i) => {
    const time = Number(values[i]);
    return time % MILLISECONDS_PER_DAY === 0 ? new Day(time) : new Date(time);
  };
}

function timestampReader(values: BigInt64Array, { unit, timezone }: arrow.Timestamp): CellReader {
  return (i) => new Timestamp(values[i]! * NANOSECONDS_PER_UNIT[unit], timezone || null);
}

function decimalReader(values: Uint32Array, type: arrow.Decimal): CellReader {
  const stride = type.bitWidth / 32;
  return (i) => {
    let word = (i + 1) * stride - 1;
    let unscaled = BigInt(values[word]! | 0);
    while (word > i * stride) unscaled = (unscaled << 32n) | BigInt(values[--word]!);
    return new Decimal(unscaled, type.scale);
  };
}

function bytesReader(data: Data): (index: number) => Uint8Array {
  const { stride, valueOffsets, variadicBuffers } = data;
  const bytes = data.values as Uint8Array;
  if (data.typeId === Type.FixedSizeBinary) return (i) => bytes.subarray(i * stride, (i + 1) * stride);
  if (valueOffsets) return (i) => bytes.subarray(Number(valueOffsets[i]), Number(valueOffsets[i + 1]));
  // A view is 16 bytes: a size, then up to 12 bytes in place, or a prefix, a buffer and a position in it.
  const views = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return (i) => {
    const size = views.getInt32(16 * i, true);
    if (size <= 12) return bytes.subarray(16 * i + 4, 16 * i + 4 + size);
    const start = views.getInt32(16 * i + 12, true);
    return variadicBuffers[views.getInt32(16 * i + 8, true)]!.subarray(start, start + size);
  };
}

function listReader(data: Data, read = cellReader(data.children[0]!)): (index: number) => Value[] {
  return (i) => {
    const items: Value[] = [];
    for (let at = itemStart(data, i), end = itemStart(data, i + 1); at < end; at++) items.push(read(at));
    return items;
  };
}

/** A map is an object where that loses nothing, and a list of `{ key, value }` otherwise. */
function mapReader(data: Data, type: arrow.Map_): CellReader {
  const read = listReader(data, recordReader(["key", "value"], data.children[0]!.children));
  const hasTextKeys = plainType(type.keyType).typeId === Type.Utf8;
  if (!hasTextKeys) return read;
  return (i) => {
    const entries = read(i) as { key: string; value: Value }[];
    const record = Object.fromEntries(entries.map(({ key, value }) => [key, value]));
    return Object.keys(record).length === entries.length ? record : entries;
  };
}

function unionReader({ children, typeIds, valueOffsets }: Data, type: arrow.Union): CellReader {
  const members = children.map(cellReader);
  const isDense = type.mode === UnionMode.Dense;
  return (i) => members[type.typeIdToChildIndex[typeIds[i]!]!]!(isDense ? valueOffsets[i]! : i);
}

function dictionaryReader({ data: chunks }: Vector): CellReader {
  if (chunks.length === 1) return cellReader(chunks[0]!);
  return (index) => {
    let chunk = 0;
    while (index >= chunks[chunk]!.length) index -= chunks[chunk++]!.length;
    return cellReader(chunks[chunk]!)(index);
  };
}

/** Reads several columns into a plain object. */
export function recordReader(names: readonly string[], columns: readonly Data[]): (index: number) => Row {
  return recordMaker(names, columns.map(cellReader), columns[0]?.length ?? 0);
}
