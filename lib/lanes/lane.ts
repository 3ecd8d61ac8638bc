// A lane runs the body of a concurrent loop for one iteration after another, wherever it may be.
import type { RecordBatch } from "apache-arrow";
import type { Variables } from "../snippets/host.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import type { RunError } from "../run/run-error.ts";
import type { Counts } from "../run/tally.ts";

export type Tables = ReadonlyMap<string, readonly RecordBatch[]>;

/** What stays the same for one entry into the loop. */
export interface LaneSetup {
  readonly loop: string;
  /** From 0. */
  readonly number: number;
  /** The body's side inputs, by operator id. */
  readonly sides: Tables;
  readonly outer: Iteration | undefined;
  /** For a lane that stands for all of them. */
  readonly span?: Span;
}

/** The iterations that an entry still needs. */
export interface Span {
  readonly first: number;
  /** One past the last. */
  readonly end: number;
  /** How many more of them may be skipped. */
  readonly skipsLeft: number;
}

export interface Job {
  readonly iteration: number;
  readonly rows: readonly RecordBatch[];
  readonly variables: Variables;
  /** Where to go on from, if not from the beginning. */
  readonly from?: Parked | undefined;
}

/** What an iteration adds to the run's result, however it ends. */
export interface Counted {
  readonly counts: Counts;
  /** The last variables of each inner loop that was entered. */
  readonly variables: ReadonlyMap<string, Variables>;
}

export interface Done extends Counted {
  readonly status: "done";
  /** What reached Loop End. */
  readonly rows: readonly RecordBatch[];
  /** The output of each operator in the body that ran and is listed in `outputs`. */
  readonly listed: Tables;
  /** Why the iteration was skipped, if it was. */
  readonly skipped?: RunError | undefined;
}

/** The body failed, and a loop around this one skips. */
export interface Failed extends Counted {
  readonly status: "failed";
  readonly error: RunError;
}

/** The iteration waits for an answer. Any lane, in any process, can go on with it. */
export interface Parked {
  readonly status: "parked";
  readonly saved: string;
  /** What it asked, as saved variables. */
  readonly questions: string;
}

export type LaneResult = Done | Failed | Parked;

export interface Lane {
  /** One at a time. Rejects with what no loop may skip. */
  run(job: Job): Promise<LaneResult>;
  /**
   * Where results only count if no variable of an outer loop has been changed in place. Rejects if one has,
   * and otherwise gives the milliseconds that looking took.
   */
  readonly check?: (() => Promise<number>) | undefined;
  /** Settles once nothing is at work in it. */
  pause?(): Promise<void>;
  resume?(): void;
  /** Cancels a job that is still running. Never rejects. */
  close(): Promise<void>;
}

export type OpenLane = (setup: LaneSetup) => Lane;
