// A pipelined link. It holds a bounded number of frames; a sender that finds it full sleeps until one is taken.
import { SLEEP, type Task } from "./fiber.ts";
import type { Frame, Proceed } from "./messages.ts";
import type { Network, Send } from "./network.ts";

export interface ChannelEnd {
  readonly id: string;
  wake(): void;
}

export class DataChannel {
  readonly #send: Send<Frame>;
  readonly #sendRoom: Send<Proceed>;
  readonly #arrived: Frame[] = [];
  readonly #capacity: number;
  #room: number;
  /** Frames of an abandoned run that are still on their way. */
  #stale = 0;
  #senderSleeps = false;

  constructor(network: Network, from: ChannelEnd, to: ChannelEnd, capacity: number) {
    this.#room = this.#capacity = capacity;
    this.#send = network.channel<Frame>({ from: from.id, to: to.id, kind: "data" }, (frame) => {
      if (this.#stale > 0) this.#stale -= 1;
      else this.#arrived.push(frame);
      to.wake();
    });
    this.#sendRoom = network.control<Proceed>(to.id, from.id, () => from.wake());
  }

  *send(frame: Frame): Task {
    while (this.#room === 0) {
      this.#senderSleeps = true;
      yield SLEEP;
    }
    this.#room -= 1;
    this.#send(frame);
  }

  /** Forgets an abandoned run. Both ends have stopped. */
  clear(): void {
    this.#stale += this.#capacity - this.#room - this.#arrived.splice(0).length;
    this.#room = this.#capacity;
    this.#senderSleeps = false;
  }

  take(): Frame | undefined {
    const frame = this.#arrived.shift();
    if (!frame) return undefined;
    this.#room += 1;
    if (this.#senderSleeps) {
      this.#senderSleeps = false;
      this.#sendRoom({ type: "proceed" });
    }
    return frame;
  }
}
