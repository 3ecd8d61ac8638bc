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

export interface Operator {
  /** Starts a run. `dependees` holds the whole input of each dependee port. */
  open(state: LoopState | undefined, dependees: readonly (readonly RecordBatch[])[]): Awaitable<OperatorRun>;
}

export interface OperatorRun {
  /** The state to pass on: the one given, or a changed copy. */
  readonly state: LoopState | undefined;
  batch(batch: RecordBatch, port: number): Awaitable<Batches>;
  finish(): Awaitable<Batches>;
}

export interface LoopStartOperator {
  /** The first iteration's state, or nothing for a loop of no iterations. */
  enter(input: readonly RecordBatch[], outer: LoopState | undefined): Awaitable<LoopState | undefined>;
  output(state: LoopState, dependees: readonly (readonly RecordBatch[])[]): Awaitable<Batches>;
}

export interface LoopEndOperator {
  /** Ends an iteration: the rows to keep, and the next iteration's state if there is to be one. */
  advance(
    state: LoopState,
    input: readonly RecordBatch[],
  ): Awaitable<{ readonly rows: Batches; readonly next: LoopState | undefined }>;
}
