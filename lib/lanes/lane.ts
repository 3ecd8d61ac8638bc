// A lane runs the body of a concurrent loop for one iteration after another, wherever it may be.
import type { RecordBatch } from "apache-arrow";
import type { Variables } from "../snippets/host.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import type { RunError } from "../run/run-error.ts";
import type { Relayed } from "../run/streams.ts";
import type { Counts } from "../run/tally.ts";

/** Each lane is a set of actors, so a nest of concurrent loops shares this many. */
export const MOST_LANES = 1024;

export type Tables = ReadonlyMap<string, readonly RecordBatch[]>;

/** What stays the same for one entry into the loop. */
export interface LanesSetup {
  readonly loop: string;
  /** The body's side inputs, by operator id. */
  readonly sides: Tables;
  readonly outer: Iteration | undefined;
  readonly span: Span;
  /** The global random generators that are seeded outside the body. */
  readonly seeded: readonly string[];
  /** The Loop Ends inside the body whose streams have readers. */
  readonly streamed: readonly string[];
  /** How many lanes each of these may have inside it, at all depths together. */
  readonly room: number;
  /** A store keeps parked iterations, so they must be saved as text. */
  readonly isDurable: boolean;
}

/** The iterations that an entry still needs. */
export interface Span {
  readonly first: number;
  /** One past the last. */
  readonly end: number;
  /** How many more of them may be skipped. */
  readonly skipsLeft: number;
}

/** One iteration for a lane to run. */
export interface LaneInput {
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
  /** The iterations of inner loops that have readers, in order. */
  readonly streamed?: readonly Relayed[] | undefined;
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

/** The iteration waits for an answer, or with no question for more budget. It has left its lane. */
export interface Parked {
  readonly status: "parked";
  /** What it asked, as saved variables. */
  readonly questions: string;
  /** With a store: its state as text, from which any lane in any process can go on. If it is empty, it begins again. */
  readonly saved?: string;
  /** Without: the state itself, which stays on its thread, and which only a lane looks into. */
  readonly held?: object;
}

export type LaneResult = Done | Failed | Parked;

/** The lanes of one entry into a loop. There are as many as have been needed at once. */
export interface Lanes {
  /** Rejects with what no loop may skip, or if it is cancelled. */
  run(input: LaneInput): Promise<LaneResult>;
  /**
   * Rejects if the body has changed what its iterations share, and otherwise gives the milliseconds that looking
   * took. Absent if they share nothing that could change.
   */
  readonly check?: (() => Promise<number>) | undefined;
  /** Settles once nothing is at work in them. */
  pause(): Promise<void>;
  resume(): void;
  cancelAfter(iteration: number): void;
  /** Cancels what is still running. Never rejects. */
  close(): Promise<void>;
}

export type OpenLanes = (setup: LanesSetup) => Promise<Lanes>;
