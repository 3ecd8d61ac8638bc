// A lane runs the body of a concurrent loop for one iteration after another, wherever it may be.
import type { RecordBatch } from "apache-arrow";
import type { Iteration } from "../loops/iteration.ts";
import type { Counts } from "../tally.ts";
import type { Variables } from "../../snippets/host.ts";

export type Tables = ReadonlyMap<string, readonly RecordBatch[]>;

/** What stays the same for one entry into the loop. */
export interface LaneSetup {
  readonly loop: string;
  /** From 0. */
  readonly number: number;
  /** The body's side inputs, by operator id. */
  readonly sides: Tables;
  readonly outer: Iteration | undefined;
}

export interface Job {
  readonly iteration: number;
  readonly rows: readonly RecordBatch[];
  readonly variables: Variables;
}

export interface Done {
  /** What reached Loop End. */
  readonly rows: readonly RecordBatch[];
  /** The output of each operator in the body that ran and is listed in `outputs`. */
  readonly listed: Tables;
  readonly counts: Counts;
  /** The last variables of each inner loop that was entered. */
  readonly variables: ReadonlyMap<string, Variables>;
}

export interface Lane {
  /** One at a time. Rejects with a `RunError`. */
  run(job: Job): Promise<Done>;
  /** Cancels a job that is still running. Never rejects. */
  close(): Promise<void>;
}

export type OpenLane = (setup: LaneSetup) => Lane;
