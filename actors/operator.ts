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
  /** The nearest loop around the operator that skips a failed iteration. */
  readonly skipsTo?: string | undefined;
}

export interface Attempt {
  /** From 1. */
  readonly number: number;
  /** Stops the timeout's clock while the attempt only queues behind others. Gives the function that starts it again. */
  readonly suspendTimeout?: (() => () => void) | undefined;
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

export interface LoopStartOperator {
  /** The first iteration's state, or nothing for a loop of no iterations. */
  enter(input: readonly RecordBatch[], outer: LoopState | undefined): Awaitable<LoopState | undefined>;
  output(state: LoopState, dependees: readonly (readonly RecordBatch[])[]): Awaitable<Batches>;
}

export interface LoopEndOperator {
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
