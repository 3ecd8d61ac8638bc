import type { Place } from "../protocol.ts";
import type { IterationState, Path, TaskRecord } from "../trace/records.ts";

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

/** In whole units, for a time that ticks. */
export function formatSpan(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 259_200
    ? `${Math.round(seconds / 3600)} h`
    : `${formatCount(Math.round(seconds / 86_400))} days`;
}

export function formatCost(cost: number): string {
  return cost.toLocaleString(
    "en-US",
    cost < 100 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 2 },
  );
}

export function sentence(parts: readonly unknown[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** "3 calls made", "2 reused", "cost 0.5", each unless it is 0. */
export function callFacts({
  made,
  reused,
  cost,
}: Partial<Record<"made" | "reused" | "cost", number | undefined>>): unknown[] {
  return [
    made && `${counted(made, "call")} made`,
    reused && `${made ? formatCount(reused) : counted(reused, "call")} reused`,
    cost && `cost ${formatCost(cost)}`,
  ];
}

const stateLabels: Partial<Record<IterationState | TaskRecord["state"], string>> = {
  retrying: "waiting to retry",
  rate: "waiting for a rate",
  quota: "waiting for a quota",
  answer: "waiting for an answer",
  breakpoint: "at a breakpoint",
  parked: "left for the next run",
};

/** Of an iteration or a task. */
export function labelOf(state: IterationState | TaskRecord["state"]): string {
  return stateLabels[state] ?? state;
}
