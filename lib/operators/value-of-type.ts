// Values that come from outside with a declared type: parameters and answers.
import type { DataType } from "apache-arrow";
import * as v from "valibot";
import { fromBase64 } from "../tables/base64.ts";
import { dayOf, momentOf, parseTimestamp } from "../tables/casting/parse-date.ts";
import {
  BINARY,
  BOOL,
  DAY,
  FLOAT64,
  INT32,
  INT64,
  JSON_TYPE,
  MILLISECONDS_PER_DAY,
  TEXT,
} from "../tables/column-types.ts";
import { className, describeValue } from "../tables/value-kind.ts";
import { Day, Decimal, exactInteger, nanosecondsOf, Timestamp, type Value } from "../tables/value.ts";

interface Reader {
  readonly expected: string;
  /** Undefined for a value of another type. */
  readonly read: (given: unknown) => Value | undefined;
  /** Absent where the value settles it, as a decimal does its scale. */
  readonly column?: DataType;
}

const readers = {
  text: { expected: "text", read: (given) => (typeof given === "string" ? given : undefined), column: TEXT },
  boolean: {
    expected: "true or false",
    read: (given) => (typeof given === "boolean" ? given : undefined),
    column: BOOL,
  },
  integer: { expected: "an integer", read: (given) => integerOf(given, 64), column: INT32 },
  int32: { expected: "an integer of 32 bits", read: (given) => integerOf(given, 32), column: INT32 },
  int64: { expected: "an integer", read: (given) => integerOf(given, 64), column: INT64 },
  float: { expected: "a number", read: floatOf, column: FLOAT64 },
  decimal: { expected: `a decimal such as "19.99"`, read: decimalOf },
  date: { expected: `a date such as "2026-03-04"`, read: dateOf, column: DAY },
  timestamp: { expected: `a timestamp such as "2026-03-04T10:30:00Z"`, read: timestampOf },
  binary: { expected: "bytes, or Base64 text", read: bytesOf, column: BINARY },
  json: {
    expected: "a value that JSON can hold",
    read: (given) => (isJson(given, 0) ? given : undefined),
    column: JSON_TYPE,
  },
} satisfies Record<string, Reader>;

export type ValueType = keyof typeof readers;

export const valueType = v.picklist(Object.keys(readers) as ValueType[]);

/**
 * The value, or a `TypeError` that says what was expected. Nothing is converted, but text stands for what JSON
 * has no form for, so what `toJson` made of a value gives that value again.
 */
export function valueOfType(type: ValueType, given: unknown): Value {
  const value = readers[type].read(given);
  if (value !== undefined) return value;
  throw new TypeError(`expected ${readers[type].expected} but received ${describeValue(given)}`);
}

/** The hint for `columnOf` by which a column of such values has the declared type. */
export function columnHintOf(type: ValueType): DataType | undefined {
  return (readers[type] as Reader).column;
}

function integerOf(given: unknown, bits: number): number | bigint | undefined {
  const isLongText =
    typeof given === "string" && /^-?\d+$/.test(given) && !Number.isSafeInteger(Number(given));
  if (!isLongText && typeof given !== "bigint" && !Number.isSafeInteger(given)) return undefined;
  const integer = BigInt(given as string | number | bigint);
  return BigInt.asIntN(bits, integer) === integer ? exactInteger(integer) : undefined;
}

function floatOf(given: unknown): number | undefined {
  const isSpelt = typeof given === "string" && /^(NaN|-?Infinity)$/.test(given);
  return isSpelt || typeof given === "number" || typeof given === "bigint" ? Number(given) : undefined;
}

function decimalOf(given: unknown): Decimal | undefined {
  if (given instanceof Decimal) return given;
  if (typeof given !== "string" && typeof given !== "number" && typeof given !== "bigint") return undefined;
  const [, whole, fraction = ""] = /^(-?\d+)(?:\.(\d+))?$/.exec(String(given)) ?? [];
  return whole === undefined ? undefined : new Decimal(BigInt(whole + fraction), fraction.length);
}

function dateOf(given: unknown): Day | undefined {
  const time = given instanceof Date ? given.getTime() : NaN;
  const day = typeof given === "string" ? dayOf(given, undefined) : time / MILLISECONDS_PER_DAY;
  return Number.isInteger(day) ? new Day(day! * MILLISECONDS_PER_DAY) : undefined;
}

function timestampOf(given: unknown): Timestamp | undefined {
  if (given instanceof Date && !Number.isNaN(given.getTime())) {
    const hasZone = given instanceof Timestamp ? given.zone !== null : !(given instanceof Day);
    return new Timestamp(nanosecondsOf(given), hasZone ? "UTC" : null);
  }
  if (typeof given !== "string") return undefined;
  const time = parseTimestamp(given);
  return time === undefined
    ? undefined
    : new Timestamp(time, momentOf(given, undefined)?.zoned ? "UTC" : null);
}

function bytesOf(given: unknown): Uint8Array | undefined {
  if (given instanceof Uint8Array) return given;
  const isBase64 = typeof given === "string" && given.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(given);
  return isBase64 ? fromBase64(given) : undefined;
}

/** Also ends a value that holds itself. */
const MOST_DEPTH = 100;

function isJson(given: unknown, depth: number): given is Value {
  if (given === null || typeof given === "string" || typeof given === "boolean") return true;
  if (typeof given !== "object") return Number.isFinite(given);
  const isPlain = Array.isArray(given) || (className(given) === "Object" && !(given instanceof Decimal));
  return isPlain && depth < MOST_DEPTH && Object.values(given).every((part) => isJson(part, depth + 1));
}
