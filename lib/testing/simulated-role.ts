import type { Role } from "../../actors/schedule.ts";
import { interceptRole, type OperatorCall, type Perform } from "../run/intercept.ts";
import { noticingNever } from "./never.ts";
import type { World } from "./world.ts";

/** An operator whose calls are observed, can be made to fail, and are answered when their turn comes. */
export function simulatedRole(world: World, role: Role): Role {
  const { agenda, strategy } = world;
  const perform: Perform<OperatorCall> = (call, work) => {
    const { actor } = agenda;
    world.observe({ type: "operatorCalled", actor, ...call });
    world.failIfArmed("operatorError", `the operator's ${call.call}`);
    const delayed = strategy.delays("operator");
    // A throw waits for its turn as a rejection does: from Python, a failure may come as either.
    const { value, hangs } = noticingNever(delayed ? async () => work() : work);
    return hangs ? value : agenda.tame(actor, value, delayed);
  };
  return interceptRole(role, perform, (batches) => world.tameBatches(agenda.actor, batches));
}
