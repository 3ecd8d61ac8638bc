import type { AnyMachineSnapshot, InspectionEvent } from "xstate";
import type { RecordQueue, Slot } from "./record-queue.ts";

/** An XState inspection observer that records each change of an actor's state. */
export function stateWatch(queue: RecordQueue): (event: InspectionEvent) => void {
  const states = new Map<string, string>();
  // XState tells of a new state after its actions have run. A reader expects the state, then what it did.
  const transitions = new Map<string, Slot>();

  return (event) => {
    const { id: actor } = event.actorRef as { id?: string };
    if (actor === undefined) return;
    if (event.type === "@xstate.action" && !transitions.has(actor)) transitions.set(actor, queue.reserve());
    if (event.type !== "@xstate.snapshot" && event.type !== "@xstate.microstep") return;

    const { value: state } = event.snapshot as AnyMachineSnapshot as { value: unknown };
    const slot = transitions.get(actor);
    if (typeof state === "string" && states.get(actor) !== state) {
      states.set(actor, state);
      (slot?.records ?? queue).push({ type: "state", actor, state });
    }
    if (slot && event.type === "@xstate.snapshot") {
      transitions.delete(actor);
      queue.close(slot);
    }
  };
}
