import type { Place } from "../protocol.ts";
import type { Path } from "../trace/records.ts";

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** `readingLoopState` as "reading loop state". */
export function stateName(state: string): string {
  return state.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

export function formatPath(path: Path): string {
  return path.map((iteration) => iteration ?? "?").join(" › ");
}

/** "iteration 2 › 1 of inner". */
export function formatPlace({ loop, path }: Place): string {
  return `iteration ${formatPath(path)} of ${loop}`;
}

export function formatDuration(ms: number): string {
  const [amount, unit] = ms < 1000 ? [ms, "ms"] : ms < 120_000 ? [ms / 1000, "s"] : [ms / 60_000, "min"];
  return `${amount < 100 ? Number(amount.toPrecision(2)) : formatCount(Math.round(amount))} ${unit}`;
}
