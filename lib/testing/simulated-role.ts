import type { Operator } from "../../actors/operator.ts";
import type { Role } from "../../actors/schedule.ts";
import { interceptRole, type OperatorCall, type Perform } from "../run/intercept.ts";
import { noticingNever } from "./never.ts";
import type { World } from "./world.ts";

/** An operator whose calls are observed, can be made to fail, and are answered when their turn comes. */
export function simulatedRole(world: World, role: Role): Role {
  const { agenda, strategy } = world;
  /** The turn may be another's, who has ended this one's wait. */
  let actor = "";
  const perform: Perform<OperatorCall> = (call, work) => {
    world.observe({ type: "operatorCalled", actor, ...call });
    world.failIfArmed("operatorError", `the operator's ${call.call}`);
    const delayed = strategy.delays("operator");
    // A throw waits for its turn as a rejection does: from Python, a failure may come as either.
    const { value, hangs } = noticingNever(delayed ? async () => work() : work);
    return hangs ? value : agenda.tame(actor, value, delayed);
  };
  const seen = interceptRole(role, perform, (batches) => world.tameBatches(actor, batches));
  if (seen.kind === "operator") {
    const open: Operator["open"] = (state, dependees, attempt) => {
      actor = attempt.errands.worker;
      return seen.operator.open(state, dependees, attempt);
    };
    return { kind: seen.kind, operator: { open } };
  }
  seen.operator.attend = (errands) => {
    actor = errands.worker;
    (role as typeof seen).operator.attend?.(errands);
  };
  return seen;
}
