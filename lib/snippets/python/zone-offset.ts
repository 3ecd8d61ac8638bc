const clocks = new Map<string, Intl.DateTimeFormat>();

/** How many seconds a time zone is ahead of UTC at an instant. Pyodide has no zone database to ask. */
export function zoneOffset(zone: string, instant: Date): number {
  if (zone === "UTC") return 0;
  const offset = /^[+-]/.test(zone) ? zone : clockOf(zone).format(instant).split("GMT")[1]!;
  const [hours = 0, minutes = 0, seconds = 0] = (offset.match(/\d\d/g) ?? []).map(Number);
  return (offset.startsWith("+") ? 1 : -1) * (hours * 3600 + minutes * 60 + seconds);
}

function clockOf(timeZone: string): Intl.DateTimeFormat {
  let clock = clocks.get(timeZone);
  if (!clock) {
    clock = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    clocks.set(timeZone, clock);
  }
  return clock;
}
