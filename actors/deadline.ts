// The timeout of one attempt: a stopwatch that stands while the attempt is paused, or queues behind others' work.
import type { Network } from "./network.ts";

export class Deadline {
  readonly #network: Network;
  readonly #milliseconds: number;
  readonly #onTimer: () => void;
  /** Undefined until the attempt has started. */
  #left: number | undefined;
  #runningSince: number | undefined;
  #paused = false;
  readonly #suspensions = new Set<object>();
  #callOff: (() => void) | undefined;

  constructor(network: Network, milliseconds: number, onTimer: () => void) {
    this.#network = network;
    this.#milliseconds = milliseconds;
    this.#onTimer = onTimer;
  }

  get error(): Error {
    const error = new Error(`the attempt took longer than its timeout of ${this.#milliseconds} ms`);
    return Object.assign(error, { name: "TimeoutError" });
  }

  start(): void {
    this.#change(() => (this.#left ??= this.#milliseconds));
  }

  setPaused(paused: boolean): void {
    this.#change(() => (this.#paused = paused));
  }

  /** Gives the function that lets it run on. */
  readonly suspend = (): (() => void) => {
    const suspension = {};
    this.#change(() => this.#suspensions.add(suspension));
    return () => this.#change(() => this.#suspensions.delete(suspension));
  };

  /** The work is done. Code that never gives way keeps the timer from firing, but is late all the same. */
  meet(): void {
    if (this.stop() < 0) throw this.error;
  }

  /** Gives the time that was left. */
  stop(): number {
    let left: number | undefined;
    this.#change(() => {
      [left, this.#left, this.#paused] = [this.#left, undefined, false];
      this.#suspensions.clear();
    });
    return left ?? Infinity;
  }

  #change(change: () => unknown): void {
    const now = this.#network.clock.now();
    if (this.#left !== undefined) this.#left -= now - (this.#runningSince ?? now);
    this.#callOff?.();
    change();
    const left = this.#suspensions.size === 0 ? this.#left : undefined;
    this.#runningSince = left === undefined || this.#paused ? undefined : now;
    // The timer is set during a pause too, which a call that hangs would otherwise hold up for ever.
    if (left !== undefined) this.#callOff = this.#network.wait(Math.max(0, left), this.#onTimer, true);
  }
}
