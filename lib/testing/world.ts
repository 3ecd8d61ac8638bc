// What the simulated transport, store and operators share.
import type { RecordBatch } from "apache-arrow";
import type { Batches } from "../../actors/operator.ts";
import { Agenda } from "./agenda.ts";
import { InjectedError } from "./faults.ts";
import { SimulatedClock } from "./simulated-clock.ts";
import type { Strategy } from "./strategy.ts";
import { type ActorObservation, isEnding, type Observation } from "./observation.ts";

export class World {
  readonly agenda = new Agenda();
  readonly clock = new SimulatedClock(
    () => this.agenda.actor,
    () => this.strategy.jitter(),
  );
  readonly trace: Observation[] = [];
  /** An error waits here for the next call of its kind. */
  readonly armed = new Set<"operatorError" | "storeError">();

  /**
   * Held back and told by actor, since a machine tells of its state before or after its task runs, and so
   * before or after the lanes that the task starts, as promises have it.
   */
  readonly #changes: ActorObservation[] = [];

  hasCrashed = false;

  #commitIsDue: boolean | undefined;

  constructor(readonly strategy: Strategy) {}

  observe(observation: Observation): void {
    // How long a run takes to tidy up is a matter of real time, so its last turns end here at the latest.
    if (observation.type === "storeClosed" || isEnding(observation)) this.#tellChanges();
    if (observation.type === "changed") this.#changes.push(observation);
    else this.trace.push(observation);
  }

  endTurn(): void {
    this.#tellChanges();
    this.agenda.collect();
    this.#commitIsDue = undefined;
  }

  /** The same for a whole turn, since a machine may ask a guard twice. */
  commitIsDue(): boolean {
    return (this.#commitIsDue ??= this.strategy.commits());
  }

  fireTimer(): void {
    const timer = this.clock.advance();
    if (!timer) return;
    this.observe({ type: "timer", actor: timer.actor, now: this.clock.now() });
    this.agenda.actor = timer.actor;
    timer.callback();
  }

  /** Lets time pass until an attempt that is under way has had its timeout. */
  timeOut(): void {
    const timer = this.clock.timers.find(({ isTimeout }) => isTimeout);
    if (!timer) return;
    this.observe({ type: "injected", fault: "timeout" });
    while (this.clock.timers.includes(timer)) this.fireTimer();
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
    for (const change of this.#changes.splice(0).toSorted(byActor)) this.trace.push(change);
  }
}

function byActor({ actor: one }: ActorObservation, { actor: other }: ActorObservation): number {
  return Number(one > other) - Number(one < other);
}
