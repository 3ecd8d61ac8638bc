// Runs a generator as if it were an async function, but without a promise where nothing has to wait,
// and with a way to pause or abandon it at every step.
import { type Awaitable, isPending } from "./awaitable.ts";
import type { Network } from "./network.ts";

/** Yielded to sleep until `wake`. Wakes may come for other reasons, so yield it in a loop. */
export const SLEEP = Symbol("sleep");

export type Task<T = void> = IterableIterator<PromiseLike<unknown> | typeof SLEEP, T, unknown>;

/** `yield* wait(value)` is a task's `await value`. */
export function wait<T>(value: Awaitable<T>): Task<T> {
  return isPending(value) ? awaiting(value) : new Done(value);
}

function* awaiting<T>(promise: PromiseLike<T>): Task<T> {
  return (yield promise) as T;
}

/** A task that is through. Most are, and unlike a generator it costs next to nothing. */
class Done<T> {
  readonly done = true;

  constructor(readonly value: T) {}

  next(): this {
    return this;
  }

  [Symbol.iterator](): this {
    return this;
  }
}

export class Fiber {
  readonly #network: Network;
  readonly #onError: (cause: unknown) => void;
  #task: Task | undefined;
  #awaited: PromiseLike<unknown> | undefined;
  #paused = false;
  #isAtRest = false;
  #value: unknown;
  #rejected = false;

  constructor(network: Network, onError: (cause: unknown) => void) {
    this.#network = network;
    this.#onError = onError;
  }

  /** Paused, with no call under way. */
  get isHeld(): boolean {
    return this.#paused && !this.#awaited;
  }

  run(task: Task): void {
    this.#task = task;
    this.wake();
  }

  wake(): void {
    const task = this.#task;
    if (!task || this.#awaited || this.#paused) return;
    const rejected = this.#rejected;
    const value = this.#value;
    this.#rejected = false;
    this.#value = undefined;
    // Out of reach while it runs: its last step may start the next task.
    this.#task = undefined;
    try {
      const step = rejected ? task.throw!(value) : task.next(value);
      if (step.done) return;
      this.#task = task;
      if (step.value !== SLEEP) this.#await(step.value);
    } catch (cause) {
      this.#onError(cause);
    }
  }

  pause(): void {
    this.#paused = true;
  }

  resume(): void {
    this.#paused = false;
    this.wake();
  }

  /** While it is at rest, the promise that it awaits is a wait, and no work. */
  rest(isAtRest: boolean): void {
    if (isAtRest === this.#isAtRest) return;
    this.#isAtRest = isAtRest;
    if (!this.#awaited) return;
    if (isAtRest) this.#network.end();
    else this.#network.begin();
  }

  /** Abandons the task, and any promise it waits for. Its `finally` blocks run. */
  stop(): void {
    const task = this.#task;
    this.rest(false);
    this.#task = undefined;
    this.#value = undefined;
    this.#rejected = false;
    task?.return?.();
    if (!this.#awaited) return;
    this.#awaited = undefined;
    this.#network.end();
  }

  #await(promise: PromiseLike<unknown>): void {
    this.#awaited = promise;
    if (!this.#isAtRest) this.#network.begin();
    promise.then(
      (value) => this.#settle(promise, value, false),
      (cause: unknown) => this.#settle(promise, cause, true),
    );
  }

  #settle(promise: PromiseLike<unknown>, value: unknown, rejected: boolean): void {
    // It may be an abandoned task's.
    if (this.#awaited !== promise) return;
    if (this.#isAtRest) this.#network.begin();
    this.#awaited = undefined;
    this.#value = value;
    this.#rejected = rejected;
    this.wake();
    this.#network.end();
  }
}
