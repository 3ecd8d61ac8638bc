import type { Timeline, RegionRun } from "../timeline.ts";

/** A jump repeats its own loop's regions and no others, and each attempt runs its operators once. */
export function* runsOnce({ sets, workerRuns }: Timeline): Iterable<string> {
  for (const { runs, schedule, completed } of sets) {
    const after = ({ plan, position, workers }: RegionRun): number =>
      [...workers.values()].some(({ ending }) => ending === "jumped")
        ? schedule.regions.findIndex(({ loops }) => loops.includes(plan.loops.at(-1) ?? ""))
        : position + 1;
    const skipTarget = ({ plan }: RegionRun): number =>
      schedule.regions.findLastIndex(({ loops }) => loops.at(-1) === plan.workers[0]?.skipsTo);
    for (const [at, run] of runs.entries()) {
      const next = runs[at + 1];
      if (run.parked || (run.isOutOfOrder && run.completed)) {
        // What a region reads is checked elsewhere. Here it is enough that none which has run comes again.
        const before = next && runs.findLast((each, index) => index <= at && each.position === next.position);
        if (before?.completed && !next!.reentry && isSameRound(before, next!))
          yield `region ${before.plan.id} ran twice in one iteration`;
      } else if (next && run.abandoned) {
        const due = next.attempt > 1 ? run.position : skipTarget(run);
        if (next.position !== due)
          yield `region ${next.plan.id} ran out of turn, after ${run.plan.id} was abandoned`;
      } else if (next && !run.completed)
        yield `region ${next.plan.id} was entered before ${run.plan.id} had completed`;
      else if (next && next.position !== after(run)) {
        const operators = next.plan.workers.map(({ id }) => JSON.stringify(id)).join(", ");
        yield `the region of ${operators} ran out of turn, after region ${run.plan.id}`;
      } else if (!next && completed && after(run) !== schedule.regions.length) {
        yield `the run completed after region ${run.plan.id}, with more to do`;
      }
    }
  }
  for (const { actor, calls } of workerRuns) {
    const once = calls.filter(({ call }) => call !== "batch").map(({ call }) => call);
    if (new Set(once).size < once.length) yield `${actor} ran its operator twice in one run of its region`;
  }
}

/** A Loop Start begins a round of its own loop, so for its region only the loops around that count. */
function isSameRound(before: RegionRun, { plan, rounds }: RegionRun): boolean {
  const around = plan.loops.filter((loop) => !plan.workers.some(({ id }) => id === loop));
  return around.every((loop) => before.rounds.get(loop) === rounds.get(loop));
}
