// Arrow types as this project uses them: shared instances, a key to compare them by, and their plain forms.
import * as arrow from "apache-arrow";
import { DataType, Field, Type } from "apache-arrow";

export const NULL = new arrow.Null();
export const BOOL = new arrow.Bool();
export const INT32 = new arrow.Int32();
export const INT64 = new arrow.Int64();
export const UINT64 = new arrow.Uint64();
export const FLOAT64 = new arrow.Float64();
export const TEXT = new arrow.Utf8();
export const BINARY = new arrow.Binary();
export const DAY = new arrow.DateDay();
/** Arrow keeps an extension in a field's metadata. A column goes about without its field, so its type has a mark. */
export const JSON_TYPE: DataType = Object.assign(new arrow.Utf8(), { isJson: true });

const EXTENSION = "ARROW:extension:name";
const JSON_EXTENSION = "arrow.json";

/** A `json` column is laid out as text, so ask this before `DataType.isUtf8`. */
export function isJson(type: DataType | undefined): boolean {
  return type !== undefined && "isJson" in type;
}

/** The type of a field from outside, with the mark if its metadata says that it is `json`. */
export function markedType({ type, metadata }: Field<DataType>): DataType {
  const isText = DataType.isUtf8(type) || type.typeId === Type.LargeUtf8 || type.typeId === Type.Utf8View;
  if (!isText || isJson(type) || metadata.get(EXTENSION) !== JSON_EXTENSION) return type;
  return Object.assign(Object.create(Object.getPrototypeOf(type) as object) as DataType, type, {
    isJson: true,
  });
}

/** A field that may hold nulls, and tells other Arrow readers if it is `json`. */
export function fieldFor(name: string, type: DataType): Field {
  const field = new Field(name, type, true);
  if (isJson(type)) field.metadata.set(EXTENSION, JSON_EXTENSION).set("ARROW:extension:metadata", "");
  return field;
}

/** By `TimeUnit`. */
export const NANOSECONDS_PER_UNIT = [1_000_000_000n, 1_000_000n, 1000n, 1n] as const;
export const MILLISECONDS_PER_DAY = 86_400_000;
export const MOST_DIGITS = 76;
export const MOST_NARROW_DIGITS = 38;

export function decimalOf(precision: number, scale: number): arrow.Decimal {
  return new arrow.Decimal(scale, precision, precision > MOST_NARROW_DIGITS ? 256 : 128);
}

export function listOf(item: DataType): arrow.List {
  return new arrow.List(fieldFor("item", item));
}

export function structOf(names: readonly string[], types: readonly DataType[]): arrow.Struct {
  return new arrow.Struct(names.map((name, i) => fieldFor(name, types[i]!)));
}

export function mapOf(key: DataType, value: DataType): arrow.Map_ {
  const entry = new arrow.Struct([new Field("key", key, false), fieldFor("value", value)]);
  return new arrow.Map_(new Field("entries", entry as arrow.Map_["childType"], false));
}

export function childTypes(type: DataType): DataType[] {
  return (type.children ?? []).map((field) => field.type as DataType);
}

const keys = new WeakMap<DataType, string>();

/** Equal for types whose columns are laid out and read alike. */
export function typeKey(type: DataType): string {
  let key = keys.get(type);
  if (key === undefined) keys.set(type, (key = keyOf(type)));
  return key;
}

function keyOf(type: DataType): string {
  if (isJson(type)) return type.typeId === Type.Utf8 ? "Json" : `Json ${Type[type.typeId]}`;
  if (DataType.isDictionary(type))
    return `Dictionary ${type.id} ${typeKey(type.indices)} ${typeKey(type.dictionary)}`;
  if (DataType.isDecimal(type)) return `Decimal${type.bitWidth}(${type.precision}, ${type.scale})`;
  if (DataType.isStruct(type)) {
    const fields = type.children.map((field) => `${JSON.stringify(field.name)}: ${typeKey(field.type)}`);
    return `Struct<${fields.join(", ")}>`;
  }
  if (DataType.isMap(type)) return `Map<${childTypes(type.childType).map(typeKey).join(", ")}>`;
  if (!type.children?.length) return (type as { toString(): string }).toString();
  const size = DataType.isFixedSizeList(type) ? type.listSize : "";
  return `${Type[type.typeId]}${size}<${childTypes(type).map(typeKey).join(", ")}>`;
}

export function sameType(a: DataType, b: DataType): boolean {
  return a === b || typeKey(a) === typeKey(b);
}

/** The type without its encoding: no dictionaries, views or 64-bit offsets. The same object if it has none. */
export function plainType(type: DataType): DataType {
  if (isJson(type)) return type.typeId === Type.Utf8 ? type : JSON_TYPE;
  if (DataType.isDictionary(type)) return plainType(type.dictionary);
  switch (type.typeId) {
    case Type.LargeUtf8:
    case Type.Utf8View:
      return TEXT;
    case Type.LargeBinary:
    case Type.BinaryView:
      return BINARY;
    case Type.LargeList:
      return listOf(plainType(childTypes(type)[0]!));
    case Type.List:
    case Type.FixedSizeList:
    case Type.Struct:
    case Type.Map: {
      const children = childTypes(type);
      const plain = children.map(plainType);
      return plain.every((child, i) => child === children[i]) ? type : withChildTypes(type, plain);
    }
    default:
      return type;
  }
}

/** A list, struct or map type like the given one, around other types. */
export function withChildTypes(type: DataType, children: readonly DataType[]): DataType {
  if (DataType.isStruct(type)) return structOf(fieldNames(type.children), children);
  const child = children[0]!;
  if (DataType.isMap(type)) return mapOf(...(childTypes(child) as [DataType, DataType]));
  if (DataType.isFixedSizeList(type)) return new arrow.FixedSizeList(type.listSize, fieldFor("item", child));
  return listOf(child);
}

export function fieldNames(fields: readonly Field[]): string[] {
  return fields.map((field) => field.name);
}

/** The type in a user's words, for messages. */
export function describeType(type: DataType): string {
  const plain = plainType(type);
  if (isJson(plain)) return "json";
  if (DataType.isTimestamp(plain)) return `timestamps ${plain.timezone ? "with" : "without"} a time zone`;
  if (DataType.isList(plain) || DataType.isFixedSizeList(plain))
    return `lists of ${describeType(plain.valueType)}`;
  if (DataType.isStruct(plain)) {
    const fields = plain.children.map(
      (field) => `${JSON.stringify(field.name)}: ${describeType(field.type)}`,
    );
    return `structs {${fields.join(", ")}}`;
  }
  return WORDS[plain.typeId] ?? typeKey(plain);
}

const WORDS: Partial<Record<Type, string>> = {
  [Type.Null]: "nulls",
  [Type.Bool]: "booleans",
  [Type.Int]: "integers",
  [Type.Float]: "floats",
  [Type.Decimal]: "decimals",
  [Type.Utf8]: "text",
  [Type.Binary]: "binary",
  [Type.FixedSizeBinary]: "binary",
  [Type.Date]: "dates",
};
