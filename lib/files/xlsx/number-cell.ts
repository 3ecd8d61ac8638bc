// Excel stores dates, times and codes such as 02134 as numbers. Only a cell's format tells them apart.
import { format, getFormatInfo } from "numfmt";

const millisecondsPerDay = 86_400_000;
const lastDay = 2_958_465;
/** Zeros to pad with, as in a postal code or a telephone number. */
const codeFormat = /^00[0\\" ()-]*$/;
const elapsedFormat = /\[(h+|m+|s+)\]/i;
const kinds = new Map<string, string>();

export function numberCell(
  number: number,
  pattern: string | undefined,
  from1904: boolean,
): [text: string, isText: boolean] {
  if (pattern !== undefined) {
    if (codeFormat.test(pattern) && Number.isSafeInteger(number) && number >= 0)
      return [format(pattern, number), true];
    if (!kinds.has(pattern)) kinds.set(pattern, getFormatInfo(pattern).type);
    const kind = kinds.get(pattern);
    const isDate = kind === "date" || kind === "datetime" || kind === "time";
    // Excel's calendar starts with day 1, so less than that is a time of day in any format.
    const isTime = kind === "time" ? Math.abs(number) < 2 : isDate && !from1904 && number >= 0 && number < 1;
    if (isTime || elapsedFormat.test(pattern)) return [timeText(number), true];
    if (isDate && number > -693_000 && number < lastDay + 1)
      return [dateText(number, kind !== "date", from1904), false];
  }
  // Past 2^53, digits padded with zeros would pass for an exact integer.
  return [Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : String(number), false];
}

/** The hours may pass 24. */
function timeText(days: number): string {
  const time = Math.round(Math.abs(days) * millisecondsPerDay);
  const hours = String(Math.floor(time / 3_600_000)).padStart(2, "0");
  const rest = new Date(time % 3_600_000).toISOString().slice(13, time % 1000 === 0 ? 19 : 23);
  return `${days < 0 ? "-" : ""}${hours}${rest}`;
}

function dateText(serial: number, showsTime: boolean, from1904: boolean): string {
  // Excel counts a 29 February 1900 as day 60, so the days before it are one off.
  const days = from1904 ? serial - 24_107 : serial - (serial >= 1 && serial < 60 ? 25_568 : 25_569);
  const time = Math.round(days * millisecondsPerDay);
  return new Date(time).toISOString().slice(0, showsTime || time % millisecondsPerDay !== 0 ? -1 : 10);
}
