import type { AnyActorRef, AnyMachineSnapshot, InspectionEvent } from "xstate";
import type { RunOptions } from "../run/options.ts";
import type { World } from "./world.ts";

/** An XState inspector that feeds the trace, and then the caller's own inspector. */
export function observeMachines(world: World, also: RunOptions["inspect"]): (event: InspectionEvent) => void {
  const states = new WeakMap<object, string>();
  return (inspected) => {
    const { id: actor } = inspected.actorRef as AnyActorRef;
    if (inspected.type === "@xstate.event")
      world.observe({ type: "received", actor, event: inspected.event });
    else if (inspected.type === "@xstate.snapshot") {
      const { value, status } = inspected.snapshot as AnyMachineSnapshot;
      const state = String(value);
      if (states.get(inspected.actorRef) !== state || status !== "active") {
        states.set(inspected.actorRef, state);
        world.observe({ type: "changed", actor, state, active: status === "active" });
      }
    }
    if (typeof also === "function") also(inspected);
    else also?.next?.(inspected);
  };
}
