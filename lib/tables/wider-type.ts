// Which type holds the values of two others without changing any.
import { DataType, DateMillisecond, type Field, type Int, Timestamp, Type } from "apache-arrow";
import { ColumnExtent } from "./column-extent.ts";
import {
  BINARY,
  childTypes,
  decimalOf,
  FLOAT64,
  INT32,
  INT64,
  listOf,
  mapOf,
  MOST_DIGITS,
  MOST_NARROW_DIGITS,
  NANOSECONDS_PER_UNIT,
  sameType,
  structOf,
  UINT64,
} from "./column-types.ts";

/** A plain type, and what the column has held in it. */
export interface Side {
  readonly type: DataType;
  readonly extent: ColumnExtent;
}

/** Why there is no such type, where the two types' names do not say it. */
export class Conflict {
  constructor(readonly reason = "") {}
}

/** The type for two columns whose values are yet to be read, if there is one. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  const extent = ColumnExtent.ofUnseenValues();
  const type = widerType({ type: a, extent }, { type: b, extent }, true);
  return type instanceof Conflict ? undefined : type;
}

/** With `merges`, structs may differ in their fields. */
export function widerType(a: Side, b: Side, merges: boolean): DataType | Conflict {
  if (sameType(a.type, b.type) || b.type.typeId === Type.Null) return a.type;
  if (a.type.typeId === Type.Null || !a.extent.hasValues) return b.type;
  if (!b.extent.hasValues) return a.type;
  const both = (...ids: Type[]): boolean => ids.includes(a.type.typeId) && ids.includes(b.type.typeId);
  const min = Math.min(a.extent.min, b.extent.min);
  const max = Math.max(a.extent.max, b.extent.max);
  const magnitude = Math.max(-min, max);
  if (DataType.isInt(a.type) && DataType.isInt(b.type)) return widerInteger(a.type, b.type, min, max);
  if (both(Type.Int, Type.Float)) {
    return magnitude <= Number.MAX_SAFE_INTEGER
      ? FLOAT64
      : new Conflict("a float would round its integers beyond 2^53");
  }
  if (both(Type.Int, Type.Decimal)) return widerDecimal([a.type, b.type], magnitude);
  if (DataType.isTimestamp(a.type) && DataType.isTimestamp(b.type))
    return widerTimestamp(a.type, b.type, magnitude);
  if (both(Type.Date)) return new DateMillisecond();
  if (both(Type.Binary, Type.FixedSizeBinary)) return BINARY;
  if (both(Type.Struct)) return widerStruct(a, b, merges);
  if (both(Type.List, Type.FixedSizeList)) {
    const [itemsA, itemsB] = [a, b].map(({ type, extent }) => ({
      type: childTypes(type)[0]!,
      extent: extent.part(""),
    }));
    const item = widerType(itemsA!, itemsB!, merges);
    return item instanceof Conflict ? item : listOf(item);
  }
  if (both(Type.Map)) {
    const [key, value] = [0, 1].map((c) => widerType(entrySide(a, c), entrySide(b, c), merges));
    if (key instanceof Conflict) return key;
    return value instanceof Conflict ? value : mapOf(key!, value!);
  }
  return new Conflict();
}

function entrySide({ type, extent }: Side, c: number): Side {
  return { type: childTypes(childTypes(type)[0]!)[c]!, extent: extent.part(String(c)) };
}

function widerInteger(a: Int, b: Int, min: number, max: number): DataType | Conflict {
  if (a.isSigned === b.isSigned) return a.bitWidth > b.bitWidth ? a : b;
  const [signed, unsigned] = a.isSigned ? [a, b] : [b, a];
  if (signed.bitWidth > unsigned.bitWidth) return signed;
  if (unsigned.bitWidth < 32) return INT32;
  if (max < 2 ** 63) return INT64;
  return min === 0 ? UINT64 : decimalOf(MOST_NARROW_DIGITS, 0);
}

function widerDecimal(types: readonly DataType[], magnitude: number): DataType | Conflict {
  const scale = Math.max(0, ...types.map((type) => (DataType.isDecimal(type) ? type.scale : 0)));
  const declared = Math.max(
    ...types.map((type) => (DataType.isDecimal(type) ? type.precision - type.scale : 20)),
  );
  if (declared + scale <= MOST_NARROW_DIGITS) return decimalOf(declared + scale, scale);
  // Ten digits hold any integer too narrow to be tracked. The margin covers the extent's rounding.
  const held = Math.min(declared, Math.max(10, Math.floor(Math.log10(magnitude * (1 + 1e-9))) + 1));
  if (held + scale > MOST_DIGITS) return new Conflict(`together they need more than ${MOST_DIGITS} digits`);
  return decimalOf(held + scale > MOST_NARROW_DIGITS ? MOST_DIGITS : MOST_NARROW_DIGITS, scale);
}

function widerTimestamp(a: Timestamp, b: Timestamp, seconds: number): DataType | Conflict {
  if (!a.timezone !== !b.timezone) return new Conflict();
  const unit = a.unit > b.unit ? a.unit : b.unit;
  if ((seconds * 1e9) / Number(NANOSECONDS_PER_UNIT[unit]) >= 2 ** 63) {
    return new Conflict("nanoseconds cannot be kept beside years outside 1678 to 2261");
  }
  return new Timestamp(unit, !a.timezone || a.timezone === b.timezone ? a.timezone : "UTC");
}

function widerStruct(a: Side, b: Side, merges: boolean): DataType | Conflict {
  const typesOf = (fields: Field[]): Map<string, DataType> =>
    new Map(fields.map(({ name, type }) => [name, type]));
  const fields = typesOf(a.type.children);
  const others = typesOf(b.type.children);
  if (!merges && (fields.size !== others.size || [...others.keys()].some((name) => !fields.has(name))))
    return new Conflict();
  for (const [name, type] of others) {
    const known = { type: fields.get(name) ?? type, extent: a.extent.part(name) };
    const wider = widerType(known, { type, extent: b.extent.part(name) }, merges);
    if (wider instanceof Conflict) return wider;
    fields.set(name, wider);
  }
  return structOf([...fields.keys()], [...fields.values()]);
}
