import type { StepCounts } from "../../steps/journal.ts";
import { amount, grouped } from "./counted.ts";
import { printable } from "./printable.ts";

/** `210 made, 4,990 reused, 0 failed, cost 1.25`. */
export function formatCalls({ made, reused, failed, cost }: StepCounts): string {
  const counts = `${grouped(made)} made, ${grouped(reused)} reused, ${grouped(failed)} failed`;
  return cost === 0 ? counts : `${counts}, cost ${amount(cost)}`;
}

export function formatSteps(steps: Readonly<Record<string, StepCounts>>): string {
  return Object.keys(steps)
    .toSorted()
    .map((name) => `step ${printable(name)}: ${formatCalls(steps[name]!)}\n`)
    .join("");
}
