// The parts of a worker's plan that surround its operator: gates, retries, the timeout, and telling of them.
import { andThen } from "../../../actors/awaitable.ts";
import { isFatal } from "../../../actors/fatal.ts";
import type { Failure, LoopState } from "../../../actors/operator.ts";
import { mayRetry } from "../../../actors/retry.ts";
import type { WorkerPlan } from "../../../actors/schedule.ts";
import type { Node } from "../../workflow/graph.ts";
import type { AdaptedOperator } from "../adapt-operator.ts";
import { Iteration, type IterationPath } from "../loops/iteration.ts";
import type { Reporter } from "../reporter.ts";
import { FailureElsewhere, runErrorFrom } from "../run-error.ts";
import type { Breakpoints } from "../steering/breakpoints.ts";
import type { Watcher } from "../watcher.ts";
import { breakpointGate, type GateKeeper, inSequence, rateGate } from "./gates.ts";
import type { Rates } from "./rates.ts";

export type Supervision = Pick<
  WorkerPlan,
  "gate" | "retry" | "timeout" | "onCompleted" | "onFailed" | "abandon"
>;

export interface Supervisors {
  readonly reporter: Reporter;
  readonly rates: Rates;
  readonly breakpoints: Breakpoints | undefined;
  readonly watcher: Watcher;
}

const pathOf = (state: LoopState | undefined): IterationPath =>
  state instanceof Iteration ? state.path() : [];

/** `ownGate` is passed last. A loop's ends have no `adapted` operator. */
export function supervise(
  { id: operator, policy }: Node,
  { reporter: { events }, rates, breakpoints, watcher }: Supervisors,
  ownGate: GateKeeper | undefined,
  adapted?: AdaptedOperator,
): Supervision {
  const gates = inSequence([
    breakpoints && breakpointGate(operator, breakpoints),
    policy?.rate && rateGate(operator, rates),
    ownGate,
  ]);
  const retry = policy?.retry && {
    ...policy.retry,
    onWait(failure: Failure, delay: number): void {
      const { reason: message, iterations, attempts } = runErrorFrom(failure);
      events.next({ type: "retrying", operator, attempt: attempts + 1, delay, message, iterations });
    },
  };
  return {
    retry,
    timeout: policy?.timeout,
    gate(state, dependees) {
      const answer = gates.gate(state, dependees);
      return (
        answer &&
        andThen(answer, (wait) => {
          if (typeof wait === "object")
            events.next({ type: "waiting", operator, reason: wait.reason, iterations: pathOf(state) });
          return wait;
        })
      );
    },
    onCompleted: adapted && (() => adapted.endAttempt()),
    onFailed(failure) {
      adapted?.endAttempt(failure);
      const isRetried = mayRetry(retry, failure) && !isFatal(failure.cause);
      // A lane's failure has had its pause there.
      if (isRetried || failure.cause instanceof FailureElsewhere) return undefined;
      const wait = breakpoints?.failed(() => runErrorFrom(failure));
      if (wait) watcher.heldFailure?.(operator, pathOf(failure.state), failure.cause);
      return wait;
    },
    abandon(cause) {
      gates.reset();
      return adapted?.abandon(cause);
    },
  };
}
