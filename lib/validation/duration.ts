/** Milliseconds, or text such as "250ms", "5s", "2m", "1h" or "7d". */
export type Duration = number | `${number}${keyof typeof UNITS}`;

const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const durationText = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/;

/** NaN for text that is no duration. A bare "500" is none: read in the wrong unit, it would go unnoticed. */
export function millisecondsIn(duration: number | string): number {
  if (typeof duration === "number") return duration;
  const [, count, unit] = durationText.exec(duration) ?? [];
  return Number(count) * UNITS[unit as keyof typeof UNITS];
}
