// What a worker needs from the code it runs. No operator ever sees the loop envelope.
import type { RecordBatch } from "apache-arrow";
import type { Awaitable } from "./awaitable.ts";

export type Batches = Iterable<RecordBatch> | AsyncIterable<RecordBatch>;

/** One iteration of one loop. The kernel carries it and never looks at its variables. */
export interface LoopState {
  readonly iteration: number;
  /** Joins two copies that took different paths. Throws when they disagree. */
  combine(copy: LoopState): LoopState;
}

export interface Failure {
  readonly cause: unknown;
  readonly operator?: string;
  /** The iteration it happened in. */
  readonly state?: LoopState | undefined;
  /** How many the operator has had in this run. */
  readonly attempts?: number | undefined;
  /** The milliseconds that the error asked to wait, where that was too long for another attempt. */
  readonly refusedWait?: number | undefined;
  /** The nearest loop around the operator that skips a failed iteration. */
  readonly skipsTo?: string | undefined;
}

export interface Attempt {
  /** From 1. */
  readonly number: number;
  /** Stops the timeout's clock while the attempt only queues behind others. Gives the function that starts it again. */
  readonly suspendTimeout?: (() => () => void) | undefined;
  readonly errands: Errands;
}

/** Times are in milliseconds. */
export interface Retry {
  /** The first included. */
  readonly attempts: number;
  readonly delay: number;
  readonly factor: number;
  readonly maxDelay: number;
  /** What an error says of another attempt. */
  adviceOf(cause: unknown): { readonly isFinal: boolean; readonly after: number };
  /** Told as the wait for the next attempt begins. */
  onWait?(failure: Failure, delay: number): void;
}

export interface Errands {
  /** The id of the actor that they run under. */
  readonly worker: string;
  run<T>(errand: Errand<T>): Promise<T>;
}

/** A part of an attempt that has attempts of its own. */
export interface Errand<T> {
  readonly retry?: Retry | undefined;
  readonly timeout?: number | undefined;
  /** It holds an interpreter that a paused run must be able to read, so a pause waits for it. */
  readonly ignoresPause?: boolean | undefined;
  /** Asked before each attempt, and again after each wait. */
  gate?(): Awaitable<
    { readonly reason: string; readonly until: number | PromiseLike<unknown> } | "park" | undefined
  >;
  /** Let go of a place in a queue, or of what passing the gate took. */
  leaveGate?(cause?: unknown): void;
  attempt(attempt: ErrandAttempt): Awaitable<T>;
  /** After the attempt that succeeded, and outside its timeout. */
  conclude?(value: T): Awaitable<T>;
  /** One of its own errands has parked it. With a value it ends with that, and its sender goes on. */
  insteadOfParking?(): { readonly value: T } | undefined;
  onFailed?(failure: Failure, next: "retried" | "failed" | "abandoned"): void;
}

export interface ErrandAttempt extends Attempt {
  readonly signal: AbortSignal;
  readonly lastError: unknown;
}

export interface Operator {
  /** Starts a run. `dependees` holds the whole input of each dependee port. */
  open(
    state: LoopState | undefined,
    dependees: readonly (readonly RecordBatch[])[],
    attempt: Attempt,
  ): Awaitable<OperatorRun>;
}

export interface OperatorRun {
  /** The state to pass on: the one given, or a changed copy. */
  readonly state: LoopState | undefined;
  batch(batch: RecordBatch, port: number): Awaitable<Batches>;
  finish(): Awaitable<Batches>;
  /** In place of `state`, once the rows are through. They are held back until then. */
  stateAfter?: (() => Awaitable<LoopState>) | undefined;
}

interface LoopOperator {
  /** Before each run: where its snippets' errands go. */
  attend?(errands: Errands): void;
}

export interface LoopStartOperator extends LoopOperator {
  /** The first iteration's state, or nothing for a loop of no iterations. */
  enter(input: readonly RecordBatch[], outer: LoopState | undefined): Awaitable<LoopState | undefined>;
  output(state: LoopState, dependees: readonly (readonly RecordBatch[])[]): Awaitable<Batches>;
}

export interface LoopEndOperator extends LoopOperator {
  /** Ends an iteration. */
  advance(state: LoopState, input: readonly RecordBatch[]): Awaitable<Advanced>;
  /** Ends an iteration whose body failed. `given` is what Loop Start gave it. */
  skip(state: LoopState, given: readonly RecordBatch[], failure: Failure): Awaitable<Advanced>;
}

export interface Advanced {
  /** The rows to keep. */
  readonly rows: Batches;
  /** The rows that tell of a skipped iteration. */
  readonly failed?: Batches | undefined;
  /** The next iteration's state, if there is to be one. */
  readonly next: LoopState | undefined;
}
