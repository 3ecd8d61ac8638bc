// The channels of one run. It also knows when the run is idle: no message on its way, no promise awaited.
import { Subject } from "./subject.ts";
import type { Message } from "./messages.ts";
import type { Route, Transport } from "./transport.ts";

export type Send<M extends Message> = (message: M) => void;

export class Network {
  readonly #transport: Transport;
  readonly #onIdle: () => void;
  readonly #subjects: { complete(): void }[] = [];
  #pending = 0;

  constructor(transport: Transport, onIdle: () => void) {
    this.#transport = transport;
    this.#onIdle = onIdle;
  }

  get idle(): boolean {
    return this.#pending === 0;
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
