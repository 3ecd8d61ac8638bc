// Walks through batches, giving way to other messages between them, so that a long input cannot hold up a DCM.
import type { RecordBatch } from "apache-arrow";
import type { Awaitable } from "./awaitable.ts";
import type { ChannelEnd } from "./data-channel.ts";
import { SLEEP, type Task, wait } from "./fiber.ts";
import type { Proceed } from "./messages.ts";
import type { Network, Send } from "./network.ts";
import type { Batches } from "./operator.ts";

export class Pacer {
  readonly #send: Send<Proceed>;
  #givingWay = false;

  constructor(network: Network, worker: ChannelEnd) {
    this.#send = network.control<Proceed>(worker.id, worker.id, () => {
      this.#givingWay = false;
      worker.wake();
    });
  }

  each(batches: Awaitable<Batches>, use: (batch: RecordBatch) => Task | void): Task {
    if (!Array.isArray(batches) || batches.length > 1) return this.#eachOfMany(batches, use);
    return (batches.length === 1 && use(batches[0] as RecordBatch)) || wait(undefined);
  }

  *#eachOfMany(given: Awaitable<Batches>, use: (batch: RecordBatch) => Task | void): Task {
    const batches = yield* wait(given);
    const iterator =
      Symbol.iterator in batches ? batches[Symbol.iterator]() : batches[Symbol.asyncIterator]();
    let exhausted = false;
    try {
      for (let first = true; ; first = false) {
        const next = yield* wait(iterator.next());
        if (next.done) break;
        if (!first) yield* this.#giveWay();
        const work = use(next.value);
        if (work) yield* work;
      }
      exhausted = true;
    } finally {
      if (!exhausted) abandon(iterator);
    }
  }

  *#giveWay(): Task {
    this.#givingWay = true;
    this.#send({ type: "proceed" });
    while (this.#givingWay) yield SLEEP;
  }
}

/** Lets a generator clean up. The run has already failed or been cancelled, and that is the error to report. */
function abandon(iterator: Iterator<unknown> | AsyncIterator<unknown>): void {
  new Promise((resolve) => resolve(iterator.return?.())).catch(() => {});
}
