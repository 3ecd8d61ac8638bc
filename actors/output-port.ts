// A worker's output. What it emits goes down each channel, and into its documents if it is materialized.
import type { RecordBatch } from "apache-arrow";
import type { Awaitable } from "./awaitable.ts";
import type { DataChannel } from "./data-channel.ts";
import { type Task, wait } from "./fiber.ts";
import type { StampedState } from "./messages.ts";
import type { Batches } from "./operator.ts";
import type { Pacer } from "./pacer.ts";
import type { PortDocuments } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";

export class OutputPort {
  readonly #store: DocumentStore;
  readonly #pacer: Pacer;
  readonly #documents: PortDocuments | undefined;
  readonly #channels: DataChannel[] = [];

  constructor(store: DocumentStore, pacer: Pacer, documents: PortDocuments | undefined) {
    this.#store = store;
    this.#pacer = pacer;
    this.#documents = documents;
  }

  addChannel(channel: DataChannel): void {
    this.#channels.push(channel);
  }

  /** Empties the result document. */
  *reset(): Task {
    if (this.#documents) yield* wait(this.#store.create(this.#documents.result));
  }

  *states(states: readonly StampedState[]): Task {
    if (this.#documents) yield* wait(this.#store.writeState(this.#documents.state, states));
    for (const state of states) {
      for (const channel of this.#channels) yield* channel.send({ type: "state", state });
    }
  }

  *batches(batches: Awaitable<Batches>): Task {
    yield* this.#pacer.each(yield* wait(batches), (batch) => this.#batch(batch));
  }

  *end(): Task {
    for (const channel of this.#channels) yield* channel.send({ type: "endOfChannel" });
  }

  *#batch(batch: RecordBatch): Task {
    if (this.#documents) yield* wait(this.#store.append(this.#documents.result, batch));
    for (const channel of this.#channels) yield* channel.send({ type: "data", batch });
  }
}
