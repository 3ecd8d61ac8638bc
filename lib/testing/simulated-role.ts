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
    const { value, hangs } = noticingNever(work);
    return hangs ? value : agenda.tame(actor, value, delayed);
  };
  return interceptRole(role, perform, (batches) => world.tameBatches(agenda.actor, batches));
}
