import type { IterationState, Status, TaskRecord } from "./records.ts";

const ends = new Set([
  "completed",
  "cancelled",
  "failed",
  "parked",
  "done",
  "skipped",
  "abandoned",
  "waited",
  "reused",
] as const);

/** Of a run, an iteration or a task. */
export function isOver(state: Status | IterationState | TaskRecord["state"]): boolean {
  return (ends as ReadonlySet<string>).has(state);
}
