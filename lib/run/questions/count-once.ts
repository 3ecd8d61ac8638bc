// An operator that parks runs again from its start, with all its workers and attempts. Only the run that ends counts.
import { PARKED } from "../../../actors/messages.ts";
import { andThen } from "../../../actors/awaitable.ts";
import type { Supervision } from "../attempts/supervise.ts";
import type { Iteration } from "../loops/iteration.ts";
import type { Tally } from "../tally.ts";

/** Gives what wraps each worker of one operator. */
export function countOnce(operator: string, tally: Tally): (worker: Supervision) => Supervision {
  let begun: { readonly state: Iteration | undefined; readonly runs: number } | undefined;
  return (worker) => ({
    ...worker,
    gate(given, dependees) {
      const state = given as Iteration | undefined;
      const isSameRun =
        begun && begun.state?.entry === state?.entry && begun.state?.iteration === state?.iteration;
      if (!isSameRun) begun = { state, runs: tally.runs.get(operator) ?? 0 };
      return worker.gate?.(given, dependees);
    },
    abandon: (cause) =>
      andThen(worker.abandon?.(cause), () => {
        if (cause === PARKED && begun) tally.runs.set(operator, begun.runs);
      }),
  });
}
