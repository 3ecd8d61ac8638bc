import type { AnyMachineSnapshot, InspectionEvent } from "xstate";
import type { RecordQueue, Slot } from "./record-queue.ts";

/** Records each change of an actor's state. */
export class StateWatch {
  readonly #queue: RecordQueue;
  readonly #onChange: (actor: string, state: string) => void;
  readonly #states = new Map<string, string>();
  // XState tells of a new state after its actions have run. A reader expects the state, then what it did.
  readonly #transitions = new Map<string, Slot>();

  constructor(queue: RecordQueue, onChange: (actor: string, state: string) => void) {
    this.#queue = queue;
    this.#onChange = onChange;
  }

  /** An XState inspection observer. */
  see(event: InspectionEvent): void {
    const { id: actor } = event.actorRef as { id?: string };
    if (actor === undefined) return;
    if (event.type === "@xstate.action" && !this.#transitions.has(actor)) {
      this.#transitions.set(actor, this.#queue.reserve());
    }
    if (event.type !== "@xstate.snapshot" && event.type !== "@xstate.microstep") return;
    const { value: state } = event.snapshot as AnyMachineSnapshot as { value: unknown };
    if (typeof state === "string" && this.#note(actor, state)) this.#onChange(actor, state);
    if (event.type === "@xstate.snapshot") this.#close(actor);
  }

  /** A worker calls its operator from an action. If the call never returns, XState never tells the state. */
  calls(worker: string): void {
    if (!this.#transitions.has(worker)) return;
    this.#note(worker, "running");
    this.#close(worker);
  }

  #note(actor: string, state: string): boolean {
    if (this.#states.get(actor) === state) return false;
    this.#states.set(actor, state);
    (this.#transitions.get(actor)?.records ?? this.#queue).push({ type: "state", actor, state });
    return true;
  }

  #close(actor: string): void {
    const slot = this.#transitions.get(actor);
    this.#transitions.delete(actor);
    if (slot) this.#queue.close(slot);
  }
}
