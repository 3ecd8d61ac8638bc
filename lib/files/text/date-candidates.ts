import { DateDay, Timestamp, TimeUnit } from "apache-arrow";
import { type DateOrder, dayOf, momentOf } from "../../tables/casting/parse-date.ts";
import type { Candidate } from "./candidate.ts";

export function dateCandidate(order: DateOrder | undefined): Candidate {
  return {
    noun: "a date",
    observe: (text) => dayOf(text, order) !== undefined,
    settle: () => ({ type: new DateDay(), parse: (text) => dayOf(text, order) ?? null }),
  };
}

/** A declared column also takes a date alone, as its midnight. */
export function timestampCandidate(order: DateOrder | undefined, declared: boolean): Candidate {
  const read = (text: string) =>
    momentOf(text, order) ?? (declared ? momentOf(`${text} 00:00`, order) : undefined);
  const zoned = new Set<boolean>();
  let nanoseconds = false;
  let farFromNow = false;
  return {
    noun: "a timestamp",
    observe(text) {
      const moment = read(text);
      if (!moment) return false;
      zoned.add(moment.zoned);
      nanoseconds ||= moment.fraction.length > 6;
      farFromNow ||= Math.abs(moment.seconds) >= 9_223_372_036;
      return true;
    },
    settle() {
      if (zoned.size > 1) return "some of its times have a time zone and some have none";
      if (nanoseconds && farFromNow) return "nanoseconds can be kept only for the years 1678 to 2261";
      const digits = nanoseconds ? 9 : 6;
      const perSecond = 10n ** BigInt(digits);
      return {
        type: new Timestamp(
          nanoseconds ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND,
          zoned.has(true) ? "UTC" : null,
        ),
        parse(text) {
          const moment = read(text);
          return moment
            ? BigInt(moment.seconds) * perSecond + BigInt(moment.fraction.padEnd(digits, "0"))
            : null;
        },
      };
    },
  };
}
