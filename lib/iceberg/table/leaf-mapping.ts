// Iceberg v2 has fewer types than Arrow. Each Arrow type is kept in one that holds its values exactly.
import * as arrow from "apache-arrow";
import { type Data, DataType, DateUnit, Precision, TimeUnit, Type } from "apache-arrow";
import { buildData, type Stored } from "../../files/build-data.ts";
import { cellReader } from "../../tables/cell-reader.ts";
import { dataOf, nullsOf } from "../../tables/column-layout.ts";
import * as types from "../../tables/column-types.ts";
import { nullColumn } from "../../tables/null-column.ts";
import { Decimal } from "../../tables/value.ts";

export interface Mapping {
  /** The type as Iceberg's metadata spells it. */
  readonly iceberg: string | object;
  /** The Arrow type that is written to Parquet. */
  readonly stored: DataType;
  readonly store: (data: Data) => Data;
  readonly restore: (data: Data) => Data;
}

/** A date or time that Iceberg's type would round or overflow. */
export class UnfitTime extends Error {
  column = "";
}

type Reader = (data: Data) => (row: number) => Stored;

/** With `counted`, dates and times that might not fit are kept as counts of their own unit. */
export function leafMapping(type: DataType, counted: boolean): Mapping {
  const retyped = (iceberg: string, stored = type): Mapping => ({
    iceberg,
    stored,
    store: (data) => retype(data, stored),
    restore: (data) => retype(data, type),
  });
  const converted = (iceberg: string, stored: DataType, there: Reader, back: Reader): Mapping => ({
    iceberg,
    stored,
    store: (data) => convert(data, stored, there),
    restore: (data) => convert(data, type, back),
  });
  /** For dates and times, whose units are given in nanoseconds. */
  const rescaled = (iceberg: string, stored: DataType, unit: bigint, storedUnit: bigint): Mapping => {
    if (unit === storedUnit) return retyped(iceberg, stored);
    if (counted && type.ArrayType === BigInt64Array) return retyped("long", types.INT64);
    return converted(iceberg, stored, rescale(unit, storedUnit, stored), rescale(storedUnit, unit, type));
  };

  if (DataType.isNull(type)) {
    const [store, restore] = [types.TEXT, type].map((to) => (data: Data) => nullColumn(to, data.length));
    return { iceberg: "string", stored: types.TEXT, store: store!, restore: restore! };
  }
  if (DataType.isBool(type)) return retyped("boolean");
  if (DataType.isUtf8(type)) return retyped("string", types.TEXT);
  if (DataType.isBinary(type)) return retyped("binary");
  if (DataType.isFixedSizeBinary(type)) return retyped(`fixed[${type.byteWidth}]`);
  if (DataType.isDuration(type)) return retyped("long", types.INT64);
  if (DataType.isStruct(type)) {
    return converted("boolean", types.BOOL, constant(true), constant([]));
  }
  if (DataType.isInt(type)) {
    if (type.bitWidth < 32) return converted("int", types.INT32, values(Number), values(Number));
    if (type.isSigned) return retyped(type.bitWidth === 32 ? "int" : "long");
    if (type.bitWidth === 32) return converted("long", types.INT64, values(BigInt), values(Number));
    return converted("decimal(20, 0)", types.decimalOf(20, 0), values(BigInt), unscaled);
  }
  if (DataType.isFloat(type)) {
    if (type.precision !== Precision.HALF)
      return retyped(type.precision === Precision.SINGLE ? "float" : "double");
    const there = values((bits) => arrow.util.uint16ToFloat64(bits));
    const back = values((number) => arrow.util.float64ToUint16(number));
    return converted("float", new arrow.Float32(), there, back);
  }
  if (DataType.isDecimal(type)) {
    const { scale } = type;
    const precision = Math.max(type.precision, scale);
    if (scale < 0 || precision > types.MOST_NARROW_DIGITS) {
      return converted("string", types.TEXT, decimalText(scale), parsedDecimal);
    }
    const name = `decimal(${precision}, ${scale})`;
    const stored = types.decimalOf(precision, scale);
    return type.bitWidth === 128 ? retyped(name, stored) : converted(name, stored, unscaled, unscaled);
  }
  if (DataType.isDate(type)) {
    const day = BigInt(types.MILLISECONDS_PER_DAY) * 1_000_000n;
    return rescaled("date", types.DAY, type.unit === DateUnit.DAY ? day : 1_000_000n, day);
  }
  if (DataType.isTime(type)) {
    return rescaled("time", new arrow.TimeMicrosecond(), types.NANOSECONDS_PER_UNIT[type.unit], 1000n);
  }
  if (DataType.isTimestamp(type)) {
    const stored = new arrow.Timestamp(TimeUnit.MICROSECOND, type.timezone ? "UTC" : null);
    const name = type.timezone ? "timestamptz" : "timestamp";
    return rescaled(name, stored, types.NANOSECONDS_PER_UNIT[type.unit], 1000n);
  }
  if (type.typeId === Type.Interval) return intervalMapping(type);
  throw new Error(`the type ${types.typeKey(type)} cannot be stored`);
}

function retype(data: Data, type: DataType): Data {
  if (data.type === type) return data;
  return new arrow.Data(type, data.offset, data.length, data.nullCount, data.buffers as never);
}

function convert(data: Data, type: DataType, reader: Reader): Data {
  const read = reader(data);
  const cells = new Array<Stored>(data.length);
  for (let row = 0; row < data.length; row++) cells[row] = data.getValid(row) ? read(row) : null;
  return buildData(type, cells);
}

function constant(value: Stored): Reader {
  return () => () => value;
}

function values(change: (value: number) => Stored): Reader {
  return (data) => (row) => change((data.values as Float64Array)[row]!);
}

function rescale(from: bigint, to: bigint, type: DataType): Reader {
  const bits = type.ArrayType === BigInt64Array ? 64 : 32;
  return values((count) => {
    const nanoseconds = BigInt(count) * from;
    const scaled = nanoseconds / to;
    if (BigInt.asIntN(bits, scaled) * to !== nanoseconds) throw new UnfitTime();
    return bits === 64 ? scaled : Number(scaled);
  });
}

function unscaled(data: Data): (row: number) => bigint {
  const read = cellReader(data);
  return (row) => (read(row) as Decimal).unscaled;
}

function decimalText(scale: number): Reader {
  return (data) => {
    const read = unscaled(data);
    return (row) => (scale < 0 ? `${read(row)}E${-scale}` : new Decimal(read(row), scale).toString());
  };
}

function parsedDecimal(data: Data): (row: number) => bigint {
  const read = cellReader(data);
  return (row) => BigInt((read(row) as string).replace(/\.|E\d+$/, ""));
}

/** Its 32-bit parts, as Arrow lays them out. */
function intervalMapping(type: DataType): Mapping {
  const width = 4 * new arrow.Data(type, 0, 0).stride;
  const stored = new arrow.FixedSizeBinary(width);
  const copied = (to: DataType, kind: typeof Uint8Array | typeof Int32Array) => (data: Data) => {
    const { buffer, byteOffset } = data.values as Uint8Array<ArrayBuffer>;
    const values = new kind(buffer.slice(byteOffset, byteOffset + width * data.length));
    return dataOf(to, data.length, nullsOf(data), { values });
  };
  return {
    iceberg: `fixed[${width}]`,
    stored,
    store: copied(stored, Uint8Array),
    restore: copied(type, Int32Array),
  };
}
