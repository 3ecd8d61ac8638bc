// The channels of one run. It also knows when the run is idle: no message on its way, no promise awaited.
// An idle run may still be waiting for a timer or for the world outside, which is neither work nor a stall.
import { Subject } from "./subject.ts";
import type { Clock } from "./clock.ts";
import type { Message } from "./messages.ts";
import type { Route, Transport } from "./transport.ts";

export type Send<M extends Message> = (message: M) => void;

export class Network {
  readonly clock: Clock;
  readonly #transport: Transport;
  readonly #onIdle: () => void;
  readonly #subjects: { complete(): void }[] = [];
  #pending = 0;
  #waits = 0;

  constructor(transport: Transport, clock: Clock, onIdle: () => void) {
    this.clock = clock;
    this.#transport = transport;
    this.#onIdle = onIdle;
  }

  get isWaiting(): boolean {
    return this.#waits > 0;
  }

  /** Opens a FIFO channel and gives its sending end. */
  channel<M extends Message>(route: Route, receive: (message: M) => void): Send<M> {
    const subject = new Subject<M>();
    subject.subscribe(receive);
    this.#subjects.push(subject);
    return (message) => {
      this.begin();
      const deliver = (): void => {
        subject.next(message);
        this.end();
      };
      this.#transport.send({ route, message, deliver });
    };
  }

  control<M extends Message>(from: string, to: string, receive: (message: M) => void): Send<M> {
    return this.channel({ from, to, kind: "control" }, receive);
  }

  /** Calls back after that many milliseconds, or once the promise has settled. Gives a function that calls it off. */
  wait(until: number | PromiseLike<unknown>, callback: () => void, isTimeout = false): () => void {
    let isOver = false;
    const callOff = (): void => {
      if (isOver) return;
      isOver = true;
      this.#waits -= 1;
      clearTimer?.();
    };
    const end = (): void => {
      if (isOver) return;
      callOff();
      this.during(callback);
    };
    this.#waits += 1;
    const clearTimer =
      typeof until === "number" ? this.clock.after(until, end, isTimeout) : void until.then(end, end);
    return callOff;
  }

  /** For work that no message has brought about. */
  during(work: () => void): void {
    this.begin();
    work();
    this.end();
  }

  track(work: PromiseLike<unknown>): void {
    const end = (): void => this.end();
    this.begin();
    work.then(end, end);
  }

  begin(): void {
    this.#pending += 1;
  }

  end(): void {
    this.#pending -= 1;
    if (this.#pending === 0) this.#onIdle();
  }

  close(): void {
    for (const subject of this.#subjects.splice(0)) subject.complete();
  }
}
