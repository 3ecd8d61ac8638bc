import type { RunEvent } from "../index.ts";

export const noCalls = () => ({ made: 0, reused: 0, failed: 0, cost: 0 });

export type CallCounts = ReturnType<typeof noCalls>;

export function countCall(
  counts: CallCounts,
  { outcome, cost }: Extract<RunEvent, { type: "callEnded" }>,
): CallCounts {
  if (outcome !== "abandoned") counts[outcome]++;
  counts.cost += cost;
  return counts;
}
