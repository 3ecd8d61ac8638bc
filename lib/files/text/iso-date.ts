// Reads the commonest dates and times straight from bytes. parse-date.ts knows all the others.
import { calendarDay, type Moment } from "../../tables/casting/parse-date.ts";

const [SPACE, PLUS, MINUS, POINT, COLON, T, Z] = Array.from(" +-.:TZ", (sign) => sign.charCodeAt(0));

/** 2026-04-03, as days since 1970. */
export function isoDay(bytes: Uint8Array, start: number, end: number): number | undefined {
  if (end - start !== 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return undefined;
  const year = digitsAt(bytes, start, 4);
  return year < 0
    ? undefined
    : calendarDay(year, digitsAt(bytes, start + 5, 2), digitsAt(bytes, start + 8, 2));
}

/** Such a day, alone or with 09:30:00, which may have a fraction, and Z or +02:00. */
export function isoMoment(bytes: Uint8Array, start: number, end: number): Moment | undefined {
  const day = isoDay(bytes, start, Math.min(start + 10, end));
  if (day === undefined) return undefined;
  if (end === start + 10) return { seconds: day * 86_400, nanoseconds: 0, digits: 0, zoned: false };
  if (end - start < 19 || (bytes[start + 10] !== T && bytes[start + 10] !== SPACE)) return undefined;
  const minutes = minutesAt(bytes, start + 11);
  const second = bytes[start + 16] === COLON ? digitsAt(bytes, start + 17, 2) : -1;
  if (minutes < 0 || second < 0 || second > 59) return undefined;
  let at = start + 19;
  let digits = 0;
  let nanoseconds = 0;
  if (at < end && bytes[at] === POINT) {
    for (let unit = 1e8; ++at < end && digitsAt(bytes, at, 1) >= 0; unit /= 10, digits++)
      nanoseconds += digitsAt(bytes, at, 1) * unit;
    if (digits === 0 || digits > 9) return undefined;
  }
  let offset = 0;
  if (end - at === 6 && (bytes[at] === PLUS || bytes[at] === MINUS)) {
    offset = minutesAt(bytes, at + 1);
    if (offset < 0) return undefined;
    if (bytes[at] === MINUS) offset = -offset;
  } else if (at < end && (bytes[at] !== Z || at + 1 < end)) return undefined;
  return { seconds: day * 86_400 + (minutes - offset) * 60 + second, nanoseconds, digits, zoned: at < end };
}

/** 09:30 as minutes, or -1. */
function minutesAt(bytes: Uint8Array, start: number): number {
  const hour = digitsAt(bytes, start, 2);
  const minute = digitsAt(bytes, start + 3, 2);
  return bytes[start + 2] === COLON && hour >>> 0 < 24 && minute >>> 0 < 60 ? hour * 60 + minute : -1;
}

/** The number that these digits spell, or -1. */
function digitsAt(bytes: Uint8Array, start: number, count: number): number {
  let number = 0;
  for (let at = start; at < start + count; at++) {
    const digit = bytes[at]! - 48;
    if (digit >>> 0 > 9) return -1;
    number = number * 10 + digit;
  }
  return number;
}
