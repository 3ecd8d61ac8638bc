import { blankSecrets } from "../validation/blank.ts";
import { Opaque } from "./opaque.ts";
import { ColumnError } from "./column-error.ts";
import { isArrowMap } from "./from-arrow.ts";
import { Day, Decimal } from "./value.ts";

/** What a JavaScript value is to a column. Each is a bit, so that a column's kinds are one number. */
export const Kind = {
  null: 1,
  boolean: 2,
  int32: 4,
  safeInteger: 8,
  bigInteger: 16,
  float: 32,
  decimal: 64,
  text: 128,
  binary: 256,
  day: 512,
  timestamp: 1024,
  list: 2048,
  struct: 4096,
  map: 8192,
} as const;

export const INTEGERS = Kind.int32 | Kind.safeInteger | Kind.bigInteger;

/** Throws on a value that no column can hold. */
export function kindOf(value: unknown): number {
  if (typeof value === "number") return kindOfNumber(value);
  if (typeof value === "string") return Kind.text;
  if (value === null || value === undefined) return Kind.null;
  if (typeof value === "boolean") return Kind.boolean;
  if (typeof value === "object") return kindOfObject(value);
  if (typeof value !== "bigint") throw new ColumnError(`a ${typeof value} cannot be kept in a column`);
  const number = Number(value);
  return Number.isSafeInteger(number) ? kindOfNumber(number) : Kind.bigInteger;
}

/** Only a float keeps -0, and a whole number beyond 2^53 has already been rounded as one. */
export function kindOfNumber(value: number): number {
  if (value === 0) return 1 / value < 0 ? Kind.float : Kind.int32;
  if ((value | 0) === value) return Kind.int32;
  return Number.isSafeInteger(value) ? Kind.safeInteger : Kind.float;
}

function kindOfObject(value: object): number {
  if (value.constructor === Object) return Kind.struct;
  if (Array.isArray(value)) return Kind.list;
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) throw new ColumnError("an invalid Date cannot be kept in a column");
    return value instanceof Day ? Kind.day : Kind.timestamp;
  }
  if (value instanceof Decimal) return Kind.decimal;
  if (value instanceof Uint8Array) return Kind.binary;
  if (value instanceof Map || isArrowMap(value)) return Kind.map;
  if (value instanceof Opaque) throw new ColumnError(`${value.description} cannot be kept in a column`);
  if (Symbol.for("isArrowBigNum") in value)
    throw new ColumnError("an Arrow decimal without its scale cannot be kept in a column");
  const name = className(value);
  if (name === "Object" || name === "Row") return Kind.struct;
  if (name.includes("Vector<") || (ArrayBuffer.isView(value) && name !== "DataView")) return Kind.list;
  throw new ColumnError(`${describeValue(value)} cannot be kept in a column`);
}

export function className(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** A short phrase for a value, for messages. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") {
    // Half of a secret would not be known for one.
    const text = blankSecrets(value);
    return `text (${JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text)})`;
  }
  if (typeof value === "number" || typeof value === "boolean") return `a ${typeof value} (${value})`;
  if (typeof value === "bigint") return `an integer (${value})`;
  if (value === null || value === undefined) return "null";
  if (typeof value !== "object") return `a ${typeof value}`;
  if (value instanceof Opaque) return value.description;
  if (value instanceof Decimal) return `a decimal (${value.toString()})`;
  if (value instanceof Date) return `a ${value instanceof Day ? "date" : "timestamp"} (${value.toJSON()})`;
  if (value instanceof Uint8Array) return "binary";
  if (Array.isArray(value)) return "a list";
  const name = className(value);
  return name === "Object" ? "an object" : `${/^[AEIO]/.test(name) ? "an" : "a"} ${name}`;
}
