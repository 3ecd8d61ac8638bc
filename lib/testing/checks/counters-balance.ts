import { type Timeline, loopsAfter, stampOf, statesPassedOn } from "../timeline.ts";

/** A state's `loop_counter` is the number of loops between where it is and the loop it belongs to. */
export function* countersBalance({ workerRuns }: Timeline): Iterable<string> {
  for (const worker of workerRuns) {
    const loops = loopsAfter(worker);
    for (const states of statesPassedOn(worker)) {
      let before = Infinity;
      for (const { loop_start_id: loop, loop_counter: counter } of states) {
        const passed = (): string => `${worker.actor} passed on the state of ${JSON.stringify(loop)}`;
        const between = loops.length - 1 - loops.indexOf(loop);
        if (!loops.includes(loop)) yield `${passed()} outside that loop`;
        else if (counter !== between) yield `${passed()} with loop_counter ${counter}, not ${between}`;
        else if (counter >= before) yield `${passed()} twice, or after that of a loop inside it`;
        before = counter;
      }
      if (!worker.completed) continue;
      // The states of outer loops go through a loop with its first iteration only.
      for (const loop of worker.region.plan.loops.toReversed()) {
        const start = worker.region.rounds.get(loop);
        const isDue = loops.includes(loop) && start && stampOf(start);
        if (isDue && !states.some(({ loop_start_id }) => loop_start_id === loop)) {
          yield `${worker.actor} dropped the state of ${JSON.stringify(loop)}`;
        }
        if (!start || start.region.reentry) break;
      }
    }
  }
}
