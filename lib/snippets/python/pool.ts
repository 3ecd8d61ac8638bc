// Warm interpreters. A run has one to itself, so that stopping it, or seeding `random`, touches no other run.
import type { Interpreter } from "./protocol.ts";

const MOST_IDLE = 2;
/** Most runs are over sooner than a second interpreter would start. */
const PATIENCE_MS = 100;

export interface Waiter {
  readonly resolve: (interpreter: Interpreter) => void;
  readonly reject: (error: unknown) => void;
}

/** A waiter gets the first interpreter that is given back or newly started. They start one at a time. */
export class Pool {
  readonly #start: () => Interpreter;
  readonly #waiters = new Set<Waiter>();
  #idle: Interpreter[] = [];
  #lent = 0;
  #starting: Interpreter | undefined;
  #patience: ReturnType<typeof setTimeout> | undefined;

  constructor(start: () => Interpreter) {
    this.#start = start;
  }

  borrow(waiter: Waiter): void {
    this.#waiters.add(waiter);
    this.#serve();
  }

  withdraw(waiter: Waiter): void {
    this.#waiters.delete(waiter);
    this.#serve();
  }

  /** Also one that has been stopped. */
  giveBack(interpreter: Interpreter): void {
    this.#lent--;
    this.#offer(interpreter);
  }

  #offer(interpreter: Interpreter): void {
    interpreter.print = () => {};
    interpreter.hold(false);
    this.#idle.push(interpreter);
    this.#serve();
    for (const spare of this.#idle.splice(MOST_IDLE)) void spare.stop();
  }

  #serve(): void {
    this.#idle = this.#idle.filter((interpreter) => interpreter.alive);
    for (const waiter of this.#waiters) {
      const interpreter = this.#idle.shift();
      if (!interpreter) break;
      this.#waiters.delete(waiter);
      this.#lent++;
      waiter.resolve(interpreter);
    }
    const isWanted = this.#waiters.size > 0;
    this.#starting?.hold(isWanted);
    if (!isWanted) this.#stopWaiting();
    else if (this.#starting) return;
    else if (this.#lent === 0) void this.#startOne();
    else this.#patience ??= setTimeout(() => void this.#startOne(), PATIENCE_MS);
  }

  #stopWaiting(): void {
    clearTimeout(this.#patience);
    this.#patience = undefined;
  }

  async #startOne(): Promise<void> {
    this.#stopWaiting();
    try {
      const interpreter = (this.#starting = this.#start());
      await interpreter.ready;
      this.#starting = undefined;
      this.#offer(interpreter);
    } catch (error) {
      void this.#starting?.stop();
      this.#starting = undefined;
      for (const waiter of this.#waiters) waiter.reject(error);
      this.#waiters.clear();
    }
  }
}
