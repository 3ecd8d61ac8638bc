export type DateOrder = "dmy" | "mdy";

const months = "january february march april may june july august september october november december".split(
  " ",
);
const yearFirst = /^(\d{4})([-/])(\d\d)\2(\d\d)$/;
const yearLast = /^(\d\d?|[a-z]{3,9})[-/. ](\d\d?|[a-z]{3,9})(?:[-/. ]|, )(\d{4})$/i;
const dateAndTime =
  /^(.{8,18}?)[T ](\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?(Z| UTC|[+-]\d\d(?::?\d\d)?)?$/;

/** Nanoseconds since 1970. A date alone is its midnight, and a time without an offset is taken as UTC. */
export function parseTimestamp(text: string, order?: DateOrder): bigint | undefined {
  const moment = momentOf(text, order) ?? momentOf(`${text} 00:00`, order);
  return moment && BigInt(moment.seconds) * 1_000_000_000n + BigInt(moment.fraction.padEnd(9, "0"));
}

/** Whether the text would be a date or a timestamp, given the order of day and month. */
export function needsDateOrder(text: string): boolean {
  const fits = (order?: DateOrder) => (dayOf(text, order) ?? momentOf(text, order)) !== undefined;
  return !fits() && (fits("dmy") || fits("mdy"));
}

/** Days since 1970. */
export function dayOf(text: string, order: DateOrder | undefined): number | undefined {
  const iso = yearFirst.exec(text);
  if (iso) return calendarDay(Number(iso[1]), Number(iso[3]), Number(iso[4]));
  const [, first = "", second = "", year] = (order && yearLast.exec(text)) ?? [];
  if (year === undefined) return undefined;
  const [day, month] = order === "dmy" ? [first, second] : [second, first];
  const named = months.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
  return calendarDay(Number(year), named || Number(month), Number(day));
}

function calendarDay(year: number, month: number, day: number): number | undefined {
  // `Date.UTC` would read the years 0 to 99 as 1900 to 1999. The calendar repeats every 400 years.
  const time = Date.UTC(year + 400, month - 1, day);
  const exists =
    month >= 1 && month <= 12 && day >= 1 && (day <= 28 || time < Date.UTC(year + 400, month, 1));
  return exists ? time / 86_400_000 - 146_097 : undefined;
}

export function momentOf(
  text: string,
  order: DateOrder | undefined,
): { seconds: number; fraction: string; zoned: boolean } | undefined {
  const match = dateAndTime.exec(text);
  if (!match) return undefined;
  const [, date = "", hour, minute, second = "0", fraction = "", zone] = match;
  const day = dayOf(date, order);
  if (day === undefined || Number(hour) > 23) return undefined;
  const [, sign, hours = "0", minutes = "0"] = /([+-])(\d\d):?(\d\d)?/.exec(zone ?? "") ?? [];
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  const seconds = ((day * 24 + Number(hour)) * 60 + Number(minute) - offset) * 60 + Number(second);
  return { seconds, fraction, zoned: zone !== undefined };
}
