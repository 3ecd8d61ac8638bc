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

  /** Empties the result document, and that of failures. */
  *reset(): Task {
    if (this.#documents) yield* wait(this.#store.create(this.#documents.result));
    if (this.#documents?.failures) yield* wait(this.#store.create(this.#documents.failures));
  }

  *states(states: readonly StampedState[]): Task {
    if (this.#documents) yield* wait(this.#store.writeState(this.#documents.state, states));
    for (const state of states) {
      for (const channel of this.#channels) yield* channel.send({ type: "state", state });
    }
  }

  batches(batches: Awaitable<Batches>): Task {
    return this.#pacer.each(batches, (batch) => this.#batch(batch));
  }

  /** Puts the batches aside, to be emitted later. */
  hold(batches: Awaitable<Batches>, held: RecordBatch[]): Task {
    return this.#pacer.each(batches, (batch) => void held.push(batch));
  }

  *failures(batches: Batches): Task {
    if (this.#documents?.failures) yield* this.#appendTo(this.#documents.failures, batches);
  }

  /** Makes one document a copy of another, or empty if there is no other. */
  *copy(from: string, to: string): Task {
    yield* wait(this.#store.create(to));
    if (this.#store.exists(from)) yield* this.#appendTo(to, this.#store.read(from));
  }

  *end(): Task {
    for (const channel of this.#channels) yield* channel.send({ type: "endOfChannel" });
  }

  #appendTo(uri: string, batches: Batches): Task {
    return this.#pacer.each(batches, (batch) => wait(this.#store.append(uri, batch)));
  }

  *#batch(batch: RecordBatch): Task {
    if (this.#documents) yield* wait(this.#store.append(this.#documents.result, batch));
    for (const channel of this.#channels) yield* channel.send({ type: "data", batch });
  }
}
