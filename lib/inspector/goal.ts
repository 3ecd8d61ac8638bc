// Where Step and Run to it are to stop, and when that can no longer be had.
import type { PhaseRecord, Path, WorkflowRecord } from "./trace/records.ts";

/** The end of an iteration of the last loop of `nest`, with this number in each of those loops; null for any. */
export interface Goal {
  readonly nest: readonly string[];
  readonly path: Path;
}

type Place = Pick<PhaseRecord, "loop" | "path" | "phase" | "total">;

/** A step of this loop, or without one of any loop, which can be had until the last of them is through. */
export function goalOfStep({ loops, regions }: WorkflowRecord, loop: string | undefined): Goal | undefined {
  const id = loop ?? regions.findLast((region) => region.loops.length > 0)?.loops[0];
  const nest = loops.find(({ start }) => start === id)?.nest;
  return nest && { nest, path: [] };
}

/** Whether a place of one of the goal's loops is in, or around, an iteration that the goal asks for. */
export function isOnTheWay({ path: wanted }: Goal, { path }: Place): boolean {
  return path.every((iteration, depth) => [null, iteration].includes(wanted[depth] ?? null));
}

/** Why a run whose loops are in these places will not come to the goal any more, if it will not. */
export function whyNot(goal: Goal, places: Iterable<Place>): string | undefined {
  return [...places].map((place) => whyPast(goal, place)).find(Boolean);
}

function whyPast({ nest, path: wanted }: Goal, { loop, path, phase, total }: Place): string | undefined {
  const depth = nest.indexOf(loop);
  if (depth < 0) return undefined;
  // Unless each loop around it is in the one iteration that counts, this loop may be entered again.
  if (path.slice(0, depth).some((iteration, at) => iteration !== wanted[at])) return undefined;
  const [now, goal] = [path[depth] ?? 0, wanted[depth] ?? Infinity];
  if (phase === "over") return `${loop} had exited before the run was resumed`;
  if (phase === "empty") return `${loop} has no iterations`;
  if (total !== undefined && total <= goal && goal < Infinity)
    return `the last iteration of ${loop} is ${total - 1}`;
  if (phase === "exited") return `${loop} has exited after iteration ${now}`;
  return now > goal || (now === goal && phase === "jumped") ? `${loop} is past iteration ${goal}` : undefined;
}
