// What `cast` makes of each kind of cell. Unlike `widenColumn`, it may change values: 1.5 becomes 1.
import { type Data, DataType, Timestamp as TimestampType, TimeUnit } from "apache-arrow";
import { type DateOrder, needsDateOrder, parseTimestamp } from "./parse-date.ts";
import { cellsOf } from "../cell-reader.ts";
import { ColumnError } from "../column-error.ts";
import { columnOf } from "../column-of.ts";
import {
  BINARY,
  BOOL,
  DAY,
  decimalOf,
  FLOAT64,
  INT32,
  INT64,
  isJson,
  MOST_NARROW_DIGITS,
  sameType,
  TEXT,
} from "../column-types.ts";
import { jsonColumnOfTexts } from "../json-column.ts";
import { jsonText } from "../json-text.ts";
import { describeValue } from "../value-kind.ts";
import { Day, Decimal, nanosecondsOf, Timestamp, type Value } from "../value.ts";
import { javaFloatText, javaTimestampText } from "./java-text.ts";
import { parseDecimal, parseNumber } from "./parse-number.ts";
import type { TypeName } from "./type-names.ts";
import { widenColumn } from "./widen-column.ts";

interface Source {
  /** Only its column's type tells 1.0 from 1. */
  readonly isFloat: boolean;
  readonly dates: DateOrder | undefined;
}

/** Undefined where the cell has no value of that type. */
type Convert = (cell: NonNullable<Value>, source: Source) => Value | undefined;

/** Values that do not fit the type of `integer` or `decimal` get a wider one. */
const TARGETS: Record<Exclude<TypeName, "json">, readonly [DataType, Convert]> = {
  text: [TEXT, toText],
  boolean: [BOOL, toBoolean],
  integer: [INT32, toInteger],
  int32: [INT32, (cell) => within(32, toInteger(cell))],
  int64: [INT64, (cell) => (cell instanceof Date ? cell.getTime() : within(64, toInteger(cell)))],
  float: [FLOAT64, toFloat],
  decimal: [decimalOf(MOST_NARROW_DIGITS, 0), toDecimal],
  date: [DAY, toDay],
  timestamp: [new TimestampType(TimeUnit.MICROSECOND, null), toTimestamp],
  binary: [BINARY, toBinary],
};

export function convertColumn(column: Data, name: TypeName, dates?: DateOrder): Data {
  if (name === "json") return toJsonColumn(column);
  const [type, convert] = TARGETS[name];
  if (sameType(column.type, type) || (name === "decimal" && DataType.isDecimal(column.type))) return column;
  if (sameType(column.type, INT32) && name === "float") return widenColumn(column, type);
  const source = { isFloat: sameType(column.type, FLOAT64), dates };
  const values = cellsOf(column).map((cell) => {
    const value = cell === null ? null : convert(cell, source);
    if (value !== undefined) return value;
    const lacksOrder =
      (name === "timestamp" || name === "date") && !dates && typeof cell === "string" && needsDateOrder(cell);
    const advice = lacksOrder ? '; set "dates" to "dmy" or "mdy"' : "";
    throw new ColumnError(`${describeValue(cell)} cannot become ${name}${advice}`);
  });
  return columnOf(values, values.some((value) => value instanceof Decimal) ? undefined : type);
}

/** Text is read as JSON, as it is read as a number by the other casts. A float keeps its ".0". */
function toJsonColumn(column: Data): Data {
  if (isJson(column.type)) return column;
  const isFloat = (): boolean => DataType.isFloat(column.type);
  const texts = cellsOf(column).map((cell) => {
    if (typeof cell !== "string") return jsonText(cell, isFloat);
    try {
      JSON.parse(cell);
      return cell;
    } catch {
      throw new ColumnError(`${describeValue(cell)} cannot become json, since it is not valid JSON`);
    }
  });
  return jsonColumnOfTexts(texts);
}

function isNumeric(cell: Value): cell is number | bigint | boolean | Decimal {
  return ["number", "bigint", "boolean"].includes(typeof cell) || cell instanceof Decimal;
}

function toText(cell: Value, { isFloat }: Source): string | undefined {
  if (typeof cell === "string") return cell;
  if (typeof cell === "number" && isFloat) return javaFloatText(cell);
  if (isNumeric(cell)) return cell.toString();
  if (cell instanceof Date) return javaTimestampText(cell);
  return cell instanceof Uint8Array ? undefined : jsonText(cell);
}

function toBoolean(cell: Value): boolean | undefined {
  if (isNumeric(cell)) return Number(cell) !== 0;
  if (typeof cell !== "string") return undefined;
  const text = cell.trim().toLowerCase();
  if (text === "true" || text === "false") return text === "true";
  return /^[+-]?\d+$/.test(text) ? Number(text) === 1 : undefined;
}

/** Rounds towards zero. */
function toInteger(cell: Value): bigint | undefined {
  if (typeof cell === "bigint" || typeof cell === "boolean") return BigInt(cell);
  if (typeof cell === "number") return Number.isFinite(cell) ? BigInt(Math.trunc(cell)) : undefined;
  if (typeof cell !== "string" && !(cell instanceof Decimal)) return undefined;
  const text = cell.toString().trim();
  const whole = /^([+-]?(?:\d+|\d{1,3}(?:,\d{3})+))(?:\.\d*)?$/.exec(text)?.[1];
  return whole ? BigInt(whole.replaceAll(",", "")) : toInteger(parseNumber(text) ?? NaN);
}

function within(bits: number, integer: bigint | undefined): bigint | undefined {
  return integer !== undefined && BigInt.asIntN(bits, integer) === integer ? integer : undefined;
}

function toFloat(cell: Value): number | undefined {
  if (typeof cell === "string") return parseNumber(cell);
  return isNumeric(cell) ? Number(cell) : undefined;
}

/** A float gives the digits that it prints. */
function toDecimal(cell: Value): Decimal | undefined {
  if (typeof cell === "boolean") return new Decimal(BigInt(cell), 0);
  return typeof cell === "string" || isNumeric(cell) ? parseDecimal(cell.toString()) : undefined;
}

function toDay(cell: Value, source: Source): Day | undefined {
  const time = toTimestamp(cell, source)?.setUTCHours(0, 0, 0, 0);
  return time === undefined ? undefined : new Day(time);
}

function toTimestamp(cell: Value, { isFloat, dates }: Source): Timestamp | undefined {
  let time: bigint | undefined;
  if (cell instanceof Date) time = nanosecondsOf(cell);
  else if (typeof cell === "string") time = parseTimestamp(cell.trim(), dates);
  else if (typeof cell === "number" && !isFloat && Number.isInteger(cell)) time = BigInt(cell) * 1_000_000n;
  const timestamp = time === undefined ? undefined : new Timestamp(time, null);
  return Number.isNaN(timestamp?.getTime()) ? undefined : timestamp;
}

function toBinary(cell: Value): Uint8Array | undefined {
  if (typeof cell === "string") return new TextEncoder().encode(cell);
  return cell instanceof Uint8Array ? cell : undefined;
}
