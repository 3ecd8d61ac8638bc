// Writes the commonest cells from Arrow's buffers straight to bytes, as csv-encoding.ts would by way of a string.
import { type Data, DataType, TimeUnit, Type } from "apache-arrow";
import { DAY, FLOAT64, INT32, INT64, MILLISECONDS_PER_DAY, sameType } from "../../tables/column-types.ts";
import { Day } from "../../tables/value.ts";
import { isUtf8 } from "../file-system.ts";
import type { ByteWriter } from "./byte-writer.ts";

/** For a cell that is not null. False, with nothing written, leaves it to the long way. */
export type QuickWriter = (row: number) => boolean;

const QUOTE = 34;
const MINUS = 45;
const POINT = 46;
const COLON = 58;
const DAYS_OF_A_DATE = 1e8;

/** For a file whose delimiter can be no part of a number or a date. */
export function quickFigures(
  { type, values }: Data,
  decimal: string,
  out: ByteWriter,
): QuickWriter | undefined {
  if (sameType(type, INT32) || sameType(type, INT64)) {
    return (row) => {
      const integer = Number(values[row]);
      if (Math.abs(integer) >= 2 ** 32) return false;
      if (integer < 0) out.byte(MINUS);
      out.digits(Math.abs(integer));
      return true;
    };
  }
  if (sameType(type, FLOAT64)) return (row) => writeFloat(values[row] as number, decimal.charCodeAt(0), out);
  const days = new Map<number, string>();
  const writeDay = (day: number) => {
    if (Math.abs(day) >= DAYS_OF_A_DATE) return false;
    if (!days.has(day)) days.set(day, new Day(day * MILLISECONDS_PER_DAY).toJSON());
    out.text(days.get(day)!);
    return true;
  };
  if (sameType(type, DAY)) return (row) => writeDay(values[row] as number);
  if (!DataType.isTimestamp(type)) return undefined;
  const perSecond = 1000n ** BigInt(type.unit - TimeUnit.SECOND);
  return (row) => {
    const ticks = values[row] as bigint;
    if (ticks < 0n) return false;
    const seconds = Number(ticks / perSecond);
    if (!writeDay(Math.floor(seconds / 86_400))) return false;
    writeTime(seconds % 86_400, Number(ticks % perSecond) * (1e9 / Number(perSecond)), out);
    if (type.timezone) out.text("Z");
    return true;
  };
}

/** Up to 15 digits, those that read back as a float are the ones that it prints as. */
function writeFloat(float: number, mark: number, out: ByteWriter): boolean {
  const size = Math.abs(float);
  const millionths = Math.round(size * 1e6);
  if (size === 0 || size >= 1e9 || millionths / 1e6 !== size) return false;
  const whole = Math.floor(size);
  let fraction = (millionths - whole * 1e6) | 0;
  let places = 6;
  for (; places > 1 && fraction % 10 === 0; places--) fraction = (fraction / 10) | 0;
  if (float < 0) out.byte(MINUS);
  out.digits(whole);
  out.byte(mark);
  out.digits(fraction, places);
  return true;
}

function writeTime(seconds: number, nanoseconds: number, out: ByteWriter): void {
  out.text("T");
  out.digits(Math.floor(seconds / 3600), 2);
  out.byte(COLON);
  out.digits(Math.floor(seconds / 60) % 60, 2);
  out.byte(COLON);
  out.digits(seconds % 60, 2);
  out.byte(POINT);
  if (nanoseconds % 1e6 === 0) out.digits(nanoseconds / 1e6, 3);
  else if (nanoseconds % 1e3 === 0) out.digits(nanoseconds / 1e3, 6);
  else out.digits(nanoseconds, 9);
}

/** For text that starts with a letter or a digit and holds no quote. The delimiter is one byte. */
export function quickText(column: Data, delimiter: string, out: ByteWriter): QuickWriter | undefined {
  if (column.typeId !== Type.Utf8) return undefined;
  const source = column.values as Uint8Array;
  const offsets = column.valueOffsets as Int32Array;
  // The long way refuses such text. It also gets each cell that begins or ends within a character.
  if (!isUtf8(source.subarray(offsets[0], offsets[column.length]))) return undefined;
  const special = new Uint8Array(256);
  for (const character of `\r\n\t;${delimiter}`) special[character.charCodeAt(0)] = 1;
  special[QUOTE] = 2;
  return (row) => {
    const start = offsets[row]!;
    const end = offsets[row + 1]!;
    if (start === end || !startsPlainly(source, start, end) || source[end - 1] === 32) return false;
    if (end < source.length && source[end]! >> 6 === 2) return false;
    const bytes = out.reserve(end - start + 2);
    let size = out.size;
    let found = 0;
    for (let at = start; at < end; at++) found |= special[(bytes[size++] = source[at]!)]!;
    if (found > 1) return false;
    if (found === 1) {
      bytes.copyWithin(out.size + 1, out.size, size++);
      bytes[out.size] = bytes[size++] = QUOTE;
    }
    out.size = size;
    return true;
  };
}

/** Not like a formula, a byte order mark, a space of any script, NA or sep=. */
function startsPlainly(bytes: Uint8Array, start: number, end: number): boolean {
  const first = bytes[start]!;
  if (first >= 0x80) return first > 0xc2 && first !== 0xef && (first < 0xe1 || first > 0xe3);
  const isLetter = (first | 32) >= 97 && (first | 32) <= 122;
  const isNa = end - start === 2 && first === 78;
  return (first >= 48 && first <= 57) || (isLetter && !isNa && bytes[start + 3] !== 61);
}
