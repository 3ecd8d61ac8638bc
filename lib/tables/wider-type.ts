// Which type holds the values of two others without changing any.
import { DataType, DateMillisecond, type Field, type Int, Timestamp, Type } from "apache-arrow";
import { ColumnExtent } from "./column-extent.ts";
import {
  BINARY,
  childTypes,
  decimalOf,
  describeType,
  FLOAT64,
  INT32,
  INT64,
  isJson,
  JSON_TYPE,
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

/** How far two structs may differ: not at all, in the order of their fields, or in which fields they have. */
type Leeway = "none" | "order" | "fields";

/** The type for two files' columns whose values are yet to be read, if there is one. A field may be missing. */
export function commonType(a: DataType, b: DataType): DataType | undefined {
  const extent = ColumnExtent.ofUnseenValues();
  const type = widerType({ type: a, extent }, { type: b, extent }, "fields");
  return type instanceof Conflict ? undefined : type;
}

/** As in `columnOf`, lists, structs and text that do not share one shape become `json`, and nothing else does. */
export function widerType(a: Side, b: Side, leeway: Leeway = "none"): DataType | Conflict {
  const exact = widerShape(a, b, leeway);
  if (![a, b].every(isMixable)) return exact instanceof Conflict || !isJson(exact) ? exact : new Conflict();
  if (!(exact instanceof Conflict)) return exact;
  const json = asJson(a, b);
  if (!(json instanceof Conflict)) return json;
  const byName = widerShape(a, b, "order");
  return byName instanceof Conflict && !byName.reason ? json : byName;
}

function isMixable({ type, extent }: Side): boolean {
  return (
    !extent.hasValues ||
    [Type.Null, Type.Utf8, Type.List, Type.FixedSizeList, Type.Struct, Type.Map].includes(type.typeId)
  );
}

function asJson(a: Side, b: Side): DataType | Conflict {
  const lacking = lackingInJson(a) ?? lackingInJson(b);
  return lacking === undefined ? JSON_TYPE : new Conflict(`json cannot hold ${lacking}`);
}

function lackingInJson(side: Side): string | undefined {
  const { type, extent } = side;
  if (!extent.hasValues) return undefined;
  if (DataType.isFloat(type)) return extent.hasNonFinite ? "NaN or an infinity" : undefined;
  if (DataType.isStruct(type)) {
    const fields = type.children.map((field) => ({
      type: field.type as DataType,
      extent: extent.part(field.name),
    }));
    return fields.map(lackingInJson).find(Boolean);
  }
  if (DataType.isList(type) || DataType.isFixedSizeList(type)) return lackingInJson(itemSide(side));
  if (DataType.isMap(type))
    return DataType.isUtf8(type.keyType) ? lackingInJson(entrySide(side, 1)) : "keys other than text";
  return [Type.Null, Type.Bool, Type.Int, Type.Utf8].includes(type.typeId) ? undefined : describeType(type);
}

function widerShape(a: Side, b: Side, leeway: Leeway): DataType | Conflict {
  if (sameType(a.type, b.type) || b.type.typeId === Type.Null) return a.type;
  if (a.type.typeId === Type.Null || !a.extent.hasValues) return b.type;
  if (!b.extent.hasValues) return a.type;
  if (isJson(a.type) || isJson(b.type)) return asJson(a, b);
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
  if (both(Type.Struct)) return widerStruct(a, b, leeway);
  if (both(Type.List, Type.FixedSizeList)) {
    const item = widerShape(itemSide(a), itemSide(b), leeway);
    return item instanceof Conflict ? item : listOf(item);
  }
  if (both(Type.Map)) {
    const [key, value] = [0, 1].map((c) => widerShape(entrySide(a, c), entrySide(b, c), leeway));
    if (key instanceof Conflict) return key;
    return value instanceof Conflict ? value : mapOf(key!, value!);
  }
  return new Conflict();
}

function itemSide({ type, extent }: Side): Side {
  return { type: childTypes(type)[0]!, extent: extent.part("") };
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

function widerStruct(a: Side, b: Side, leeway: Leeway): DataType | Conflict {
  const typesOf = (fields: Field[]): Map<string, DataType> =>
    new Map(fields.map(({ name, type }) => [name, type]));
  const fields = typesOf(a.type.children);
  const others = typesOf(b.type.children);
  const names = [...fields.keys()];
  const isSame = (name: string, i: number): boolean =>
    leeway === "none" ? name === names[i] : fields.has(name);
  if (leeway !== "fields" && (fields.size !== others.size || ![...others.keys()].every(isSame)))
    return new Conflict();
  for (const [name, type] of others) {
    const known = { type: fields.get(name) ?? type, extent: a.extent.part(name) };
    const wider = widerShape(known, { type, extent: b.extent.part(name) }, leeway);
    if (wider instanceof Conflict) return wider;
    fields.set(name, wider);
  }
  return structOf([...fields.keys()], [...fields.values()]);
}
