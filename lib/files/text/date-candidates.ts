import { Timestamp, TimeUnit } from "apache-arrow";
import { type DateOrder, dayOf, type Moment, momentOf } from "../../tables/casting/parse-date.ts";
import { DAY } from "../../tables/column-types.ts";
import type { Candidate } from "./candidate.ts";
import { DayOrder } from "./day-order.ts";
import { isoDay, isoMoment } from "./iso-date.ts";

export function dateCandidate(given: DateOrder | undefined): Candidate {
  const days = new DayOrder(given);
  return {
    noun: "a date",
    days,
    observe: (text) => days.observe(text, dayOf) !== undefined,
    observeBytes: (bytes, start, end) => (isoDay(bytes, start, end) === undefined ? undefined : true),
    settle(shown) {
      const found = days.settle(shown);
      if (typeof found === "string") return found;
      return { type: DAY, parse: (text) => dayOf(text, found.order) ?? null, parseBytes: isoDay };
    },
  };
}

/** It takes dates too, since R and Excel leave out the time at midnight. */
export function timestampCandidate(given: DateOrder | undefined): Candidate {
  const days = new DayOrder(given);
  let zoned = false;
  let unzoned = false;
  let nanoseconds = false;
  let farFromNow = false;
  function note(moment: Moment | undefined): true | undefined {
    if (!moment) return undefined;
    if (moment.zoned) zoned = true;
    else unzoned = true;
    nanoseconds ||= moment.digits > 6;
    farFromNow ||= Math.abs(moment.seconds) >= 9_223_372_036;
    return true;
  }
  return {
    noun: "a timestamp",
    days,
    observe: (text) => note(days.observe(text, momentOf)) ?? false,
    observeBytes: (bytes, start, end) => note(isoMoment(bytes, start, end)),
    settle(shown) {
      const found = days.settle(shown);
      if (typeof found === "string") return found;
      if (zoned && unzoned) return "some of its times have a time zone and some have none";
      if (nanoseconds && farFromNow) return "nanoseconds can be kept only for the years 1678 to 2261";
      const [perSecond, tick] = nanoseconds ? [1_000_000_000n, 1] : [1_000_000n, 1000];
      const ticksOf = (moment: Moment | undefined) =>
        moment && BigInt(moment.seconds) * perSecond + BigInt(Math.floor(moment.nanoseconds / tick));
      return {
        type: new Timestamp(nanoseconds ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND, zoned ? "UTC" : null),
        parse: (text) => ticksOf(momentOf(text, found.order)) ?? null,
        parseBytes: (bytes, start, end) => ticksOf(isoMoment(bytes, start, end)),
      };
    },
  };
}
