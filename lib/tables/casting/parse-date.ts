export type DateOrder = "dmy" | "mdy";

export interface Moment {
  /** Since 1970. A time without an offset is taken as UTC. */
  readonly seconds: number;
  readonly nanoseconds: number;
  /** How many decimals the seconds were written with. */
  readonly digits: number;
  readonly zoned: boolean;
}

const months = "january february march april may june july august september october november december".split(
  " ",
);
const daysBeforeMonth = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const yearFirst = /^(\d{4})([-/])(\d\d|[a-z]{3,9})\2(\d\d)$/i;
const yearLast = /^(\d\d?|[a-z]{3,9})(?:[-/. ]|\. )(\d\d?|[a-z]{3,9})(?:[-/. ]|[,.] )(\d{4})$/i;
const weekday = /^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? /i;
const ordinal = /(?<=\b\d\d?)(?:st|nd|rd|th)\b/;
const dateAndTime =
  /^(.{8,32}?)(?:T|,? )(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?(?:[ \u202f]?([AaPp])[Mm])?(Z| UTC| GMT| ?[+-]\d\d(?::?\d\d)?)?$/;

/** Nanoseconds since 1970. */
export function parseTimestamp(text: string, order?: DateOrder): bigint | undefined {
  const moment = momentOf(text, order);
  return moment && BigInt(moment.seconds) * 1_000_000_000n + BigInt(moment.nanoseconds);
}

/** Whether the text would be a date or a timestamp, given the order of day and month. */
export function needsDateOrder(text: string): boolean {
  return !momentOf(text, undefined) && (momentOf(text, "dmy") ?? momentOf(text, "mdy")) !== undefined;
}

/** Days since 1970. A month's name, in English, needs no order. */
export function dayOf(text: string, order: DateOrder | undefined): number | undefined {
  const iso = yearFirst.exec(text);
  if (iso) return calendarDay(Number(iso[1]), monthOf(iso[3]!), Number(iso[4]));
  const match = yearLast.exec(text) ?? yearLast.exec(text.replace(weekday, "").replace(ordinal, ""));
  if (!match) return undefined;
  const [, first = "", second = "", year] = match;
  const found = /\D/.test(first) ? "mdy" : /\D/.test(second) ? "dmy" : order;
  const [day, month] = found === "dmy" ? [first, second] : [second, first];
  return found && calendarDay(Number(year), monthOf(month), Number(day));
}

function monthOf(text: string): number {
  return Number(text) || months.findIndex((name) => name.startsWith(text.toLowerCase())) + 1;
}

export function calendarDay(year: number, month: number, day: number): number | undefined {
  if (!(month >= 1 && month <= 12 && day >= 1)) return undefined;
  const leapDay = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  const dayOfYear = daysBeforeMonth[month - 1]! + (month > 2 ? leapDay : 0) + day;
  if (dayOfYear > daysBeforeMonth[month]! + (month > 1 ? leapDay : 0)) return undefined;
  const earlierLeapDays = ((year + 3) >> 2) - (((year + 99) / 100) | 0) + (((year + 399) / 400) | 0);
  return year * 365 + earlierLeapDays + dayOfYear - 719_529;
}

/** A date alone is its midnight. */
export function momentOf(text: string, order: DateOrder | undefined): Moment | undefined {
  const [, date = text, clock = "0", minute = "0", second = "0", fraction = "", half, zone] =
    dateAndTime.exec(text) ?? [];
  const day = dayOf(date, order);
  if (day === undefined || Number(clock) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(clock) % 12) + (/p/i.test(half) ? 12 : 0) : Number(clock);
  const [, sign, hours = "0", minutes = "0"] = /([+-])(\d\d):?(\d\d)?/.exec(zone ?? "") ?? [];
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  return {
    seconds: ((day * 24 + hour) * 60 + Number(minute) - offset) * 60 + Number(second),
    nanoseconds: Number(fraction.padEnd(9, "0")),
    digits: fraction.length,
    zoned: zone !== undefined,
  };
}
