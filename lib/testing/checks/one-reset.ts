import { type Timeline, stampOf } from "../timeline.ts";

/** A Loop End empties its output once per outer iteration, before it adds to it. Nothing else empties it. */
export function* oneReset({ sets }: Timeline): Iterable<string> {
  for (const { runs } of sets) {
    const existing = new Set<string>();
    for (const { plan, observations, workers, rounds } of runs) {
      const end = [...workers.values()].find((worker) => worker.plan.role.kind === "loopEnd");
      const output = end?.plan.output?.result;
      const start = rounds.get(plan.loops.at(-1) ?? "");
      const isEntry = start !== undefined && !start.region.reentry;
      // Around a loop that a loop of no iterations skips, there may be no iteration at all.
      const isInIteration = [...rounds.values()].some(
        (outer) => outer !== start && (!outer || stampOf(outer)),
      );
      const due = isEntry && start.plan.receivesState && isInIteration ? 1 : 0;
      let resets = 0;
      for (const seen of observations) {
        if (seen.type !== "storeAnswered") continue;
        const { actor, call, uri } = seen;
        if (call === "release") existing.delete(uri);
        if (uri !== output) continue;
        if (call === "append" && resets < due) yield `${actor} added rows to its output before resetting it`;
        if (call !== "create") continue;
        if (actor === end?.actor) resets += 1;
        else if (existing.has(uri)) yield `${actor} recreated the output of ${end?.actor}`;
        existing.add(uri);
      }
      if (end?.completed && output !== undefined && start && resets !== due) {
        const when = due === 1 ? "in one outer iteration" : "with no new outer iteration";
        yield `${end.actor} reset its output ${resets} times ${when}`;
      }
    }
  }
}
