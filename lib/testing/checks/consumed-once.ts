import { type Timeline, stampOf, type WorkerRun } from "../timeline.ts";

/** Each state that a Loop Start stamps is consumed by that loop's Loop End, once. */
export function* consumedOnce({ workerRuns }: Timeline): Iterable<string> {
  const consumed = new Set<WorkerRun>();
  for (const { actor, plan, region, calls, ending, completed } of workerRuns) {
    const start = region.rounds.get(region.plan.loops.at(-1) ?? "");
    // A run that was resumed from a store has not seen its outer loops start.
    if (plan.role.kind !== "loopEnd" || !start) continue;
    const stamp = stampOf(start);
    const own = `the state of ${JSON.stringify(start.plan.id)}`;
    if (calls.length === 0 && ending === undefined) {
      if (stamp && completed) yield `${actor} did not consume ${own}`;
      continue;
    }
    if (!stamp) yield `${actor} consumed a state that its Loop Start did not stamp`;
    else if (calls.length > 1 || consumed.has(start)) yield `${actor} consumed ${own} twice`;
    else if (calls.some(({ state }) => !state || !isSameIteration(state, stamp.content))) {
      yield `${actor} consumed another state than ${own} for iteration ${stamp.content.iteration}`;
    }
    consumed.add(start);
  }
}

function isSameIteration(one: { iteration: number; loop?: string }, other: typeof one): boolean {
  return one.iteration === other.iteration && one.loop === other.loop;
}
