// A worker's inputs. Whether a link is a channel or a document, it gives states first and then batches.
import type { RecordBatch } from "apache-arrow";
import type { DataChannel } from "./data-channel.ts";
import { SLEEP, type Task, wait } from "./fiber.ts";
import { combineCopies } from "./loop-envelope.ts";
import type { Frame, StampedState } from "./messages.ts";
import type { Pacer } from "./pacer.ts";
import type { InputPlan, PortDocuments } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";

interface Stream {
  readonly channel: DataChannel;
  /** Frames taken off the channel before their port's turn. */
  readonly early: Frame[];
}

type Port = Pick<InputPlan, "dependee" | "side" | "rowsOnly"> &
  ({ readonly documents: PortDocuments } | Stream);

export class InputPorts {
  readonly #store: DocumentStore;
  readonly #pacer: Pacer;
  readonly #ports: Port[] = [];
  readonly #streams: Stream[] = [];

  constructor(store: DocumentStore, pacer: Pacer) {
    this.#store = store;
    this.#pacer = pacer;
  }

  addDocuments({ dependee, side, rowsOnly }: InputPlan, documents: PortDocuments): void {
    this.#ports.push({ dependee, side, rowsOnly, documents });
  }

  addChannel(channel: DataChannel): void {
    const port = { dependee: false, side: false, channel, early: [] };
    this.#ports.push(port);
    this.#streams.push(port);
  }

  /** The whole input of each dependee port. */
  *dependees(): Task<(readonly RecordBatch[])[]> {
    const inputs = [];
    for (const port of this.#ports) {
      if (port.dependee && "documents" in port) {
        inputs.push(yield* wait(this.#store.readWhole(port.documents.result)));
      }
    }
    return inputs;
  }

  /** This run's states, outermost loop first. A side input can only add to states that came another way. */
  *states(): Task<readonly StampedState[]> {
    let states: readonly StampedState[] | undefined;
    for (const port of this.#ports) {
      if (port.side) continue;
      const copies = yield* this.#statesOf(port);
      states = states ? combineCopies(states, copies) : copies;
    }
    states ??= [];
    if (!states.some((state) => state.loop_counter > 0)) return states;
    for (const port of this.#ports) {
      if (port.side && !port.rowsOnly) states = combineCopies(states, yield* this.#statesOf(port));
    }
    return states;
  }

  /** Every batch but the dependees', a port at a time, so that no interleaving can change a result. */
  *batches(use: (batch: RecordBatch, port: number) => Task | void): Task {
    let count = 0;
    for (const port of this.#ports) {
      if (port.dependee) continue;
      const index = count++;
      if ("documents" in port) {
        yield* this.#pacer.each(this.#store.read(port.documents.result), (batch) => use(batch, index));
        continue;
      }
      for (let frame = yield* this.#next(port); frame.type === "data"; frame = yield* this.#next(port)) {
        const work = use(frame.batch, index);
        if (work) yield* work;
      }
    }
  }

  /** A batch from each channel in turn: the order in which they were dealt out. */
  *batchesInTurns(use: (batch: RecordBatch, port: number) => Task): Task {
    const open = new Set(this.#streams);
    while (open.size > 0) {
      for (const stream of open) {
        const frame = yield* this.#next(stream);
        if (frame.type === "data") yield* use(frame.batch, 0);
        else open.delete(stream);
      }
    }
  }

  /** In a loop of no iterations, where channels bring nothing but their end. */
  *drain(): Task {
    for (const stream of this.#streams) yield* this.#next(stream);
  }

  /** Forgets what an abandoned run left in the channels. */
  clear(): void {
    for (const { channel, early } of this.#streams) {
      channel.clear();
      early.length = 0;
    }
  }

  *#statesOf(port: Port): Task<readonly StampedState[]> {
    if ("documents" in port) return yield* wait(this.#store.readState(port.documents.state));
    const states: StampedState[] = [];
    while (states.at(-1)?.loop_counter !== 0) {
      const frame = yield* this.#next(port);
      if (frame.type !== "state") {
        port.early.unshift(frame);
        break;
      }
      states.push(frame.state);
    }
    return states;
  }

  *#next(stream: Stream): Task<Frame> {
    for (;;) {
      const frame = stream.early.shift() ?? stream.channel.take();
      if (frame) return frame;
      // In a diamond, a full channel on one side would hold up the side we are waiting for.
      for (const { channel, early } of this.#streams) {
        for (let other = channel.take(); other; other = channel.take()) early.push(other);
      }
      yield SLEEP;
    }
  }
}
