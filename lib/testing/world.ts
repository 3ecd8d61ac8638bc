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

  constructor(readonly strategy: Strategy) {}

  observe(observation: Observation): void {
    this.trace.push(observation);
  }

  failIfArmed(fault: "operatorError" | "storeError", call: string): void {
    if (!this.armed.delete(fault)) return;
    this.observe({ type: "injected", fault });
    throw new InjectedError(`the simulation made ${call} fail`);
  }

  /** Each batch of an asynchronous source comes in a turn of its own. */
  tameBatches(actor: string, batches: Batches): Batches {
    if (Symbol.iterator in batches) return batches;
    return {
      [Symbol.asyncIterator]: (): AsyncIterator<RecordBatch> => {
        const iterator = batches[Symbol.asyncIterator]();
        return {
          next: async () => this.agenda.tame(actor, iterator.next()),
          return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
        };
      },
    };
  }
}
