// An errand is a part of an attempt that has attempts of its own: a row of a map, a step's call, a question. Errands
// nest. Whoever has sent some off is at rest while all of them wait, which neither holds up a pause nor uses a timeout.
import type { Clock } from "./clock.ts";
import { Deadline } from "./deadline.ts";
import { isFatal } from "./fatal.ts";
import { Fiber, SLEEP, type Task, wait } from "./fiber.ts";
import { Network } from "./network.ts";
import type { Errand, Errands, Failure } from "./operator.ts";
import { OwnAttempt } from "./own-attempt.ts";
import { giveUp, mayRetry, retryDelay } from "./retry.ts";
import type { Wait } from "./schedule.ts";

/** A worker, or an errand. */
export interface Sender {
  /** With the reason of one of the waits, and with none when there is work again. */
  rest(reason: string | undefined): void;
  /** All wait, and one of them for what this run cannot give. */
  park(): void;
  /** With what no snippet may catch. */
  fail(cause: unknown): void;
}

const forEver = (): Promise<never> => new Promise(() => {});

export function abandonedForNow(): Error {
  return new DOMException("The snippet was abandoned, and runs again once it can go on", "AbortError");
}

/** For a snippet that no worker runs, as when a loop is restored. */
export function errandsApart(clock: Clock): Errands {
  const ignore = (): void => {};
  return new SentErrands(new Network({ send: ignore }, clock, ignore), "", {
    rest: ignore,
    park: ignore,
    fail: ignore,
  });
}

type AnyErrand = Pick<RunningErrand<unknown>, "waitsFor" | "isParked" | "setPaused" | "giveUp" | "abandon">;

export class SentErrands implements Errands {
  isPaused = false;
  isAtRest = false;
  readonly #all = new Set<AnyErrand>();
  #onEmpty: (() => void) | undefined;
  /** Why no errand may begin any more. */
  #refusal: { readonly cause: unknown } | undefined;

  constructor(
    readonly network: Network,
    readonly worker: string,
    readonly sender: Sender,
  ) {}

  run<T>(errand: Errand<T>): Promise<T> {
    const running = new RunningErrand(errand, this);
    if (this.#refusal) running.abandon(this.#refusal.cause);
    else {
      this.#all.add(running);
      this.wake();
      running.begin();
    }
    return running.result;
  }

  /** A promise, while any is not through. */
  through(): Promise<void> | undefined {
    return this.#all.size === 0 ? undefined : new Promise((resolve) => (this.#onEmpty = resolve));
  }

  /** The sender has failed. What is under way has been paid for, and may finish; nothing else begins. */
  drain(cause: unknown): Promise<void> | undefined {
    this.#refusal = { cause };
    for (const errand of this.#all) errand.giveUp(cause);
    return this.through();
  }

  /** With no cause, the run is over. */
  abandon(cause: unknown): void {
    this.#refusal = { cause };
    for (const errand of this.#all) errand.abandon(cause);
  }

  /** For a worker's next attempt. */
  reopen(): void {
    this.#refusal = undefined;
  }

  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
    if (this.#all.size === 0) return;
    for (const errand of this.#all) errand.setPaused(isPaused);
    this.settle();
  }

  ended(errand: AnyErrand): void {
    this.#all.delete(errand);
    if (this.#all.size > 0) return this.settle();
    this.wake();
    this.#onEmpty?.();
    this.#onEmpty = undefined;
  }

  wake(): void {
    if (!this.isAtRest) return;
    this.isAtRest = false;
    this.sender.rest(undefined);
  }

  /** Looks a moment later, since a snippet may send off several errands at once. */
  settle(): void {
    this.network.begin();
    void Promise.resolve().then(() => {
      this.#restIfAllWait();
      this.network.end();
    });
  }

  #restIfAllWait(): void {
    let reason: string | undefined;
    let parks = false;
    for (const errand of this.#all) {
      if (errand.waitsFor === undefined) return;
      reason ??= errand.waitsFor;
      parks ||= errand.isParked;
    }
    if (parks && !this.isPaused) return this.sender.park();
    if (reason === undefined || this.isAtRest) return;
    this.isAtRest = true;
    this.sender.rest(reason);
  }
}

class RunningErrand<T> implements Sender {
  readonly result: Promise<T>;
  waitsFor: string | undefined;
  isParked = false;
  readonly #errand: Errand<T>;
  readonly #siblings: SentErrands;
  readonly #fiber: Fiber;
  readonly #deadline: Deadline | undefined;
  #resolve!: (value: T) => void;
  #reject!: (cause: unknown) => void;
  #attempt: OwnAttempt<SentErrands> | undefined;
  #last: Failure | undefined;
  #callOffWait: (() => void) | undefined;
  #resumeTimeout: (() => void) | undefined;
  #hasGivenUp = false;

  constructor(errand: Errand<T>, siblings: SentErrands) {
    const { network } = siblings;
    this.result = new Promise((resolve, reject) => ([this.#resolve, this.#reject] = [resolve, reject]));
    this.#errand = errand;
    this.#siblings = siblings;
    this.#fiber = new Fiber(network, (cause) => this.#failed(cause));
    if (errand.timeout !== undefined)
      this.#deadline = new Deadline(network, errand.timeout, () => this.#failed(this.#deadline!.error));
  }

  begin(): void {
    const { network } = this.#siblings;
    if (this.#errand.ignoresPause) network.track(this.result);
    this.#fiber.run(this.#try(0));
  }

  setPaused(isPaused: boolean): void {
    this.#attempt?.sent?.setPaused(isPaused);
    if (!isPaused && this.waitsFor === "pause" && this.#callOffWait) this.#endWait();
  }

  giveUp(cause: unknown): void {
    this.#hasGivenUp = true;
    if (!this.#attempt) this.abandon(cause);
  }

  abandon(cause: unknown = new DOMException("The run is over", "AbortError")): void {
    this.#stop(cause);
    this.#errand.onFailed?.({ cause }, "abandoned");
    // Whoever sent it off may never look at it again.
    this.result.catch(() => {});
    this.#reject(cause);
    this.#siblings.ended(this);
  }

  rest(reason: string | undefined): void {
    this.#resumeTimeout?.();
    this.#resumeTimeout = reason === undefined ? undefined : this.#deadline?.suspend();
    this.#setWait(reason);
    this.#fiber.rest(reason !== undefined);
  }

  park(): void {
    const instead = this.#errand.insteadOfParking?.();
    if (instead) {
      this.#stop(abandonedForNow());
      this.#resolve(instead.value);
      return this.#siblings.ended(this);
    }
    this.isParked = true;
    this.rest("park");
  }

  fail(cause: unknown): void {
    this.#failed(cause);
  }

  *#try(delay: number): Task {
    const errand = this.#errand;
    if (this.#last) yield* this.#waitFor({ reason: "retry", until: delay });
    yield* this.#passGate();
    const { network, worker } = this.#siblings;
    const attempt = new OwnAttempt(this.#last, this.#deadline, () =>
      Object.assign(new SentErrands(network, worker, this), { isPaused: this.#siblings.isPaused }),
    );
    this.#attempt = attempt;
    this.#deadline?.start();
    let value: T;
    try {
      value = yield* wait(errand.attempt(attempt));
    } catch (cause) {
      yield* wait(isFatal(cause) ? undefined : attempt.sent?.drain(cause));
      throw cause;
    }
    yield* wait(attempt.sent?.through());
    this.#deadline?.meet();
    this.#resolve(errand.conclude ? yield* wait(errand.conclude(value)) : value);
    this.#siblings.ended(this);
  }

  *#passGate(): Task {
    const errand = this.#errand;
    for (;;) {
      if (this.#siblings.isPaused && !errand.ignoresPause) {
        errand.leaveGate?.();
        yield* this.#waitFor({ reason: "pause", until: forEver() });
        continue;
      }
      const answer = yield* wait(errand.gate?.());
      if (!answer) return;
      this.isParked = answer === "park";
      yield* this.#waitFor(answer === "park" ? { reason: answer, until: forEver() } : answer);
    }
  }

  *#waitFor({ reason, until }: Wait): Task {
    this.#callOffWait = this.#siblings.network.wait(until, () => this.#endWait());
    this.#setWait(reason);
    while (this.#callOffWait) yield SLEEP;
  }

  #endWait(): void {
    this.#callOffWait?.();
    this.#callOffWait = undefined;
    this.#setWait(undefined);
    this.#fiber.wake();
  }

  #setWait(reason: string | undefined): void {
    this.waitsFor = reason;
    if (reason !== undefined) return this.#siblings.settle();
    this.isParked = false;
    this.#siblings.wake();
  }

  #failed(cause: unknown): void {
    const { retry } = this.#errand;
    const { network, sender } = this.#siblings;
    const failure = { cause, attempts: (this.#last?.attempts ?? 0) + 1 };
    this.#stop(cause);
    if (!this.#hasGivenUp && mayRetry(retry, failure)) {
      const delay = retryDelay(retry!, failure, network.clock.random());
      this.#last = failure;
      this.#errand.onFailed?.(failure, "retried");
      retry!.onWait?.(failure, delay);
      return this.#fiber.run(this.#try(delay));
    }
    this.#errand.onFailed?.(giveUp(retry, failure), "failed");
    if (isFatal(cause) || this.#hasGivenUp) this.result.catch(() => {});
    this.#reject(cause);
    // A snippet's own call may have come here, outside any message.
    network.during(() => {
      this.#siblings.ended(this);
      if (isFatal(cause)) sender.fail(cause);
    });
  }

  #stop(cause: unknown): void {
    this.#fiber.stop();
    this.#deadline?.stop();
    this.#callOffWait?.();
    this.#callOffWait = undefined;
    this.#errand.leaveGate?.(cause);
    this.#attempt?.abort(cause);
    this.#attempt = undefined;
  }
}
