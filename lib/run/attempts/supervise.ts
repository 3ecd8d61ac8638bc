// The parts of a worker's plan that surround its operator: gates, retries, the timeout, and telling of them.
import { andThen } from "../../../actors/awaitable.ts";
import { isFatal } from "../../../actors/fatal.ts";
import { mayRetry } from "../../../actors/retry.ts";
import type { WorkerPlan } from "../../../actors/schedule.ts";
import type { Node } from "../../workflow/graph.ts";
import type { AdaptedOperator } from "../adapt-operator.ts";
import { FailureElsewhere, runErrorFrom } from "../run-error.ts";
import type { Breakpoints } from "../steering/breakpoints.ts";
import { AttemptTeller } from "./attempt-teller.ts";
import { breakpointGate, type GateKeeper, inSequence, rateGate } from "./gates.ts";
import type { SiteNeeds } from "./site.ts";

export type Supervision = Pick<
  WorkerPlan,
  "gate" | "retry" | "timeout" | "onCompleted" | "onFailed" | "abandon"
>;

export interface Supervisors extends Omit<SiteNeeds, "questions"> {
  readonly breakpoints: Breakpoints | undefined;
}

/** `ownGate` is passed last. A loop's ends have no `adapted` operator. */
export function supervise(
  node: Node,
  needs: Supervisors,
  ownGate: GateKeeper | undefined,
  adapted?: AdaptedOperator,
): Supervision {
  const { reporter, breakpoints, watcher } = needs;
  const { id: operator, definition } = node;
  const policy = definition.rowByRow ? undefined : node.policy;
  const gates = inSequence([
    breakpoints && breakpointGate(operator, breakpoints),
    policy?.rate && rateGate(node, needs),
    ownGate,
  ]);
  const teller = new AttemptTeller(reporter, operator);
  const retry = teller.retryOf(policy);
  return {
    retry,
    timeout: policy?.timeout,
    gate(state, dependees) {
      const answer = gates.gate(state, dependees);
      return answer && andThen(answer, (wait) => teller.waiting(wait, state));
    },
    onCompleted: adapted && (() => adapted.endAttempt()),
    onFailed(failure) {
      adapted?.endAttempt(failure);
      // A lane's failure has had its pause there.
      if (mayRetry(retry, failure) || failure.cause instanceof FailureElsewhere) return undefined;
      const wait = breakpoints?.failed(() => runErrorFrom(failure));
      if (wait) watcher.heldFailure?.(operator, teller.placeIn(failure.state).iterations, failure.cause);
      const endsRun = failure.skipsTo === undefined || isFatal(failure.cause);
      // What other lanes have under way has been paid for, and the next run is not to pay again.
      return (
        wait ?? (endsRun && needs.hasJournal ? { reason: "calls", until: needs.ledger.halt() } : undefined)
      );
    },
    abandon(cause) {
      gates.reset();
      return adapted?.abandon(cause);
    },
  };
}
