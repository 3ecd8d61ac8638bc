// Columns of dates and timestamps.
import { type Data, DataType, DateUnit, Timestamp as TimestampType, TimeUnit } from "apache-arrow";
import { ColumnError } from "./column-error.ts";
import { dataOf, type Nulls } from "./column-layout.ts";
import { DAY, MILLISECONDS_PER_DAY, NANOSECONDS_PER_UNIT } from "./column-types.ts";
import { nanosecondsOf, Timestamp } from "./value.ts";

type Dates = readonly (Date | null | undefined)[];

export function dayColumn(days: Dates, nulls: Nulls, hint?: DataType): Data {
  const times = Array.from(days, (day) => day?.getTime() ?? 0);
  if (times.some((time) => time % MILLISECONDS_PER_DAY !== 0))
    throw new ColumnError("a Day must be at midnight UTC");
  if (DataType.isDate(hint) && hint.unit === DateUnit.MILLISECOND) {
    return dataOf(hint, days.length, nulls, { values: new BigInt64Array(times.map(BigInt)) });
  }
  return dataOf(DAY, days.length, nulls, {
    values: new Int32Array(times.map((time) => time / MILLISECONDS_PER_DAY)),
  });
}

export function timestampColumn(dates: Dates, nulls: Nulls, hint?: DataType): Data {
  const times: bigint[] = [];
  const zones = new Set<string | null>();
  // A plain `Date` has no zone to keep, so it takes the hinted one.
  const hinted = DataType.isTimestamp(hint) ? hint : undefined;
  const defaultZone = hinted ? hinted.timezone || null : "UTC";
  for (const date of dates) {
    times.push(date ? nanosecondsOf(date) : 0n);
    if (date) zones.add(date instanceof Timestamp ? date.zone : defaultZone);
  }
  if (zones.size > 1 && zones.has(null))
    throw new ColumnError("timestamps with and without a time zone cannot share a column");
  const zone = zones.size > 1 ? "UTC" : [...zones][0];
  const units = [TimeUnit.MILLISECOND, TimeUnit.MICROSECOND, TimeUnit.NANOSECOND];
  for (const unit of hinted ? [hinted.unit, ...units] : units) {
    const values = countsOf(times, unit);
    if (!values) continue;
    const type = unit === hinted?.unit && zone === defaultZone ? hinted : new TimestampType(unit, zone);
    return dataOf(type, dates.length, nulls, { values });
  }
  throw new ColumnError("timestamps with nanoseconds cannot share a column with years outside 1678 to 2261");
}

/** Nanoseconds as counts of a unit, or undefined when one of them is not a whole count of 64 bits. */
export function countsOf(times: readonly bigint[], unit: TimeUnit): BigInt64Array | undefined {
  const size = NANOSECONDS_PER_UNIT[unit];
  const counts = new BigInt64Array(times.length);
  for (let i = 0; i < times.length; i++) {
    counts[i] = times[i]! / size;
    if (counts[i]! * size !== times[i]) return undefined;
  }
  return counts;
}
