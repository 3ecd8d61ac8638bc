// What the simulated transport, store and operators share.
import type { RecordBatch } from "apache-arrow";
import type { Batches } from "../../actors/operator.ts";
import { Agenda } from "./agenda.ts";
import { InjectedError } from "./faults.ts";
import type { Strategy } from "./strategy.ts";
import type { Observation } from "./trace.ts";

export class World {
  readonly agenda = new Agenda();
  readonly trace: Observation[] = [];
  /** An error waits here for the next call of its kind. */
  readonly armed = new Set<"operatorError" | "storeError">();

  /** Held back, since a machine tells of its state before or after its task runs, as promises have it. */
  readonly #changes: Observation[] = [];

  constructor(readonly strategy: Strategy) {}

  observe(observation: Observation): void {
    // The last turn ends here: how long the run then takes to tidy up is a matter of real time.
    if (observation.type === "storeClosed") this.#tellChanges();
    (observation.type === "changed" ? this.#changes : this.trace).push(observation);
  }

  endTurn(): void {
    this.#tellChanges();
    this.agenda.collect();
  }

  failIfArmed(fault: "operatorError" | "storeError", call: string): void {
    if (!this.armed.delete(fault)) return;
    this.observe({ type: "injected", fault });
    throw new InjectedError(`the simulation made ${call} fail`);
  }

  /** Keeps real time out of an asynchronous source. */
  tameBatches(actor: string, batches: Batches): Batches {
    if (Symbol.iterator in batches) return batches;
    return {
      [Symbol.asyncIterator]: (): AsyncIterator<RecordBatch> => {
        const iterator = batches[Symbol.asyncIterator]();
        return {
          next: async () => this.agenda.tame(actor, iterator.next(), this.strategy.delays("operator")),
          return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
        };
      },
    };
  }

  #tellChanges(): void {
    for (const change of this.#changes.splice(0)) this.trace.push(change);
  }
}
