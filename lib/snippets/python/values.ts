// Values as tagged JSON. dalsegno/values.py is the other end.
import { DataType, Table } from "apache-arrow";
import { Opaque } from "../../tables/opaque.ts";
import { childTypes, MILLISECONDS_PER_DAY } from "../../tables/column-types.ts";
import { fromArrow } from "../../tables/from-arrow.ts";
import { className } from "../../tables/value-kind.ts";
import { Day, Decimal, exactInteger, nanosecondsOf, Timestamp } from "../../tables/value.ts";
import { fromBase64, toBase64 } from "../../tables/base64.ts";
import { jsonTextsOf, typesOf } from "../variable-types.ts";
import type { WireRows, WireValue } from "./protocol.ts";
import { zoneOffset } from "./zone-offset.ts";

export type TableEncoder = (table: Table) => WireValue;

/** A cell. Only its column's type tells 1.0 from 1. */
export function encodeCell(value: unknown, type: DataType): WireValue {
  if (typeof value === "number") return DataType.isFloat(type) ? encodeFloat(value) : value;
  if (value === null || !type.children?.length || DataType.isUnion(type)) return encodeValue(value);
  const types = childTypes(type);
  if (Array.isArray(value)) return ["list", ...value.map((item) => encodeCell(item, types[0]!))];
  const record = value as Record<string, unknown>;
  const fields: [string, DataType][] = DataType.isMap(type)
    ? Object.keys(record).map((key) => [key, childTypes(types[0]!)[1]!])
    : type.children.map(({ name }, i) => [name, types[i]!]);
  // The entries of a map are read as `key` and `value`, whatever their fields are called.
  const items = fields.map(([name]) => name).every((name) => Object.hasOwn(record, name))
    ? fields.map(([name, field]) => [name, encodeCell(record[name], field)])
    : Object.entries(record).map(([name, item], i) => [name, encodeCell(item, types[i]!)]);
  return ["dict", ...items.flat()];
}

function encodeFloat(value: number): WireValue {
  if (Number.isFinite(value) && !Number.isInteger(value)) return value;
  return ["float", Object.is(value, -0) ? "-0" : String(value)];
}

/** Throws on a value that Python has nothing for. */
export function encodeValue(value: unknown, encodeTable?: TableEncoder): WireValue {
  if (value === null || value === undefined) return null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number")
    return Number.isSafeInteger(value) && !Object.is(value, -0) ? value : encodeFloat(value);
  if (typeof value === "bigint") return ["int", value.toString(16)];
  if (typeof value !== "object") throw new TypeError(`a JavaScript ${typeof value}`);
  if (value instanceof Opaque) throw new TypeError(value.description);
  if (value instanceof Date) return encodeDate(value);
  if (value instanceof Decimal) return ["decimal", value.toString()];
  if (value instanceof Uint8Array) return ["bytes", toBase64(value)];
  if (encodeTable && Table.isTable(value)) return encodeTable(value);
  const tagged = (tag: string, parts: Iterable<unknown>): WireValue => [
    tag,
    ...Array.from(parts, (part) => encodeValue(part, encodeTable)),
  ];
  const plain = fromArrow(value);
  if (Array.isArray(plain) || (ArrayBuffer.isView(plain) && Symbol.iterator in plain))
    return tagged("list", plain as Iterable<unknown>);
  if (plain instanceof Set) return tagged("set", plain);
  if (plain instanceof Map) return tagged("dict", [...plain].flat());
  const types = typesOf(value);
  if (types) {
    const texts = new Map(Object.entries(jsonTextsOf(value) ?? {}));
    const encode = ([name, item]: [string, unknown]): WireValue[] => {
      const [type, text] = [types.get(name), texts.get(name)];
      if (text !== undefined) return [name, ["json", text]];
      return [name, type ? encodeCell(item, type) : encodeValue(item, encodeTable)];
    };
    return ["row", ...Object.entries(value).flatMap(encode)];
  }
  if (className(plain) === "Object") return tagged("dict", Object.entries(plain).flat());
  throw new TypeError(`a JavaScript ${className(plain)}`);
}

function encodeDate(date: Date): WireValue {
  if (date instanceof Day) return ["date", date.getTime() / MILLISECONDS_PER_DAY];
  const zone = date instanceof Timestamp ? date.zone : "UTC";
  return ["datetime", String(nanosecondsOf(date)), zone, zone === null ? 0 : zoneOffset(zone, date)];
}

export interface Decoders {
  /** Reads the floats that JSON cannot tell from integers, or cannot hold. */
  readonly float: (value: number) => number;
  readonly table?: (rows: WireRows) => Table;
}

export function decodeValue(wire: WireValue, decoders: Decoders): unknown {
  if (typeof wire !== "object" || wire === null) return wire;
  const text = wire[1] as string;
  const items = (): unknown[] => wire.slice(1).map((part) => decodeValue(part as WireValue, decoders));
  switch (wire[0]) {
    case "int":
      return exactInteger(text.startsWith("-") ? -BigInt(text.slice(1)) : BigInt(text));
    case "float":
      return decoders.float(Number(text.replace("inf", "Infinity")));
    case "bytes":
      return fromBase64(text);
    case "decimal":
      return new Decimal(BigInt(text.replace(".", "")), text.split(".")[1]?.length ?? 0);
    case "date":
      return new Day((wire[1] as number) * MILLISECONDS_PER_DAY);
    case "datetime":
      return new Timestamp(BigInt(text), wire[2] as string | null);
    case "list":
      return items();
    case "set":
      return new Set(items());
    case "dict":
      return Object.fromEntries(pairs(items()) as [string, unknown][]);
    case "map":
      return new Map(pairs(items()));
    case "table":
      return decoders.table!(wire[1] as WireRows);
    default:
      return new Opaque(text);
  }
}

/** For a value that JSON can hold. A whole float is spelled as one. */
export function jsonTextOf(wire: WireValue): string {
  if (typeof wire !== "object" || wire === null) return JSON.stringify(wire);
  if (wire[0] === "float") return (wire[1] as string).replace(/^-?\d+$/, "$&.0");
  if (wire[0] === "int") return String(decodeValue(wire, { float: Number }));
  const parts = (wire.slice(1) as WireValue[]).map(jsonTextOf);
  if (wire[0] === "list") return `[${parts.join()}]`;
  return `{${pairs(parts)
    .map((entry) => entry.join(":"))
    .join()}}`;
}

function pairs(parts: readonly unknown[]): [unknown, unknown][] {
  return Array.from({ length: parts.length / 2 }, (_, i) => [parts[2 * i], parts[2 * i + 1]]);
}
