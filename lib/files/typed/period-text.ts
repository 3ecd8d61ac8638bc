// pandas stores a period as its count from the one around 1970-01-01.
import { MILLISECONDS_PER_DAY } from "../../tables/column-types.ts";
import { Day, Timestamp } from "../../tables/value.ts";

const WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
/** The nanoseconds in each, and how many characters after the day pandas prints. Version 2.2 renamed them. */
const TIMES: [names: string[], nanoseconds: bigint, shown: number][] = [
  [["h", "H"], 3_600_000_000_000n, 5],
  [["min", "T"], 60_000_000_000n, 5],
  [["s", "S"], 1_000_000_000n, 8],
  [["ms", "L"], 1_000_000n, 12],
  [["us", "U"], 1000n, 15],
  [["ns", "N"], 1n, 18],
];

/** Writes the periods of a frequency, such as M or W-SUN, as pandas prints them. Undefined for an unknown one. */
export function periodText(frequency: string): ((count: bigint) => string) | undefined {
  const [, unit = "", anchor = "SUN"] = /^\d*([A-Za-z]+)(?:-(\w+))?$/.exec(frequency) ?? [];
  const time = TIMES.find(([names]) => names.includes(unit));
  if (time) return (count) => timeText(count * time[1], time[2]);
  const text = dateText(unit, WEEKDAYS.indexOf(anchor));
  return text && ((count) => text(Number(count)));
}

function dateText(unit: string, lastWeekday: number): ((count: number) => string) | undefined {
  switch (unit) {
    case "A":
    case "Y":
      return (n) => String(1970 + n);
    case "Q":
      return (n) => `${1970 + Math.floor(n / 4)}Q${modulo(n, 4) + 1}`;
    case "M":
      return (n) => `${1970 + Math.floor(n / 12)}-${String(modulo(n, 12) + 1).padStart(2, "0")}`;
    case "W":
      return (n) => `${dayText(7 * n + lastWeekday - 10)}/${dayText(7 * n + lastWeekday - 4)}`;
    case "B":
      return (n) => dayText(7 * Math.floor((n + 3) / 5) + modulo(n + 3, 5) - 3);
    case "D":
      return dayText;
    default:
      return undefined;
  }
}

function timeText(nanoseconds: bigint, shown: number): string {
  const [day, time = ""] = new Timestamp(nanoseconds, null).toJSON().split("T");
  return `${day} ${time.padEnd(shown, "0").slice(0, shown)}`;
}

function dayText(day: number): string {
  return new Day(day * MILLISECONDS_PER_DAY).toJSON();
}

function modulo(n: number, size: number): number {
  return ((n % size) + size) % size;
}
