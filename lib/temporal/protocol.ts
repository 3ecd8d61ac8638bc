// All that passes through Temporal. It is small, as workflows, rows and variables stay in the store.
import type { JobTicket } from "../journal/shared-job.ts";
import type { Ending } from "../steps/journal.ts";
import type { Place } from "../run/run-error.ts";
import type { Problem } from "../validation/workflow-error.ts";

/** Iterations `first` up to `end`. */
export interface Range {
  readonly first: number;
  readonly end: number;
}

export interface Submission {
  /** The client's `VERSION`. The first did not say. */
  readonly version?: number | undefined;
  /** The store's location. */
  readonly store: string;
  /** The digest of the workflow and its options, which names their file in the store. */
  readonly definition: string;
  /** Tells this submission from earlier ones on the same store. */
  readonly id: string;
  readonly commitEvery?: number | undefined;
  readonly resume: boolean;
  /** With a journal. */
  readonly job?: JobTicket | undefined;
}

/** What a loop still needs before the run can go on. */
export interface Spread {
  /** The folder, in the store, of this entry into the loop. */
  readonly entry: string;
  readonly concurrency: number;
  readonly missing: readonly Range[];
  /** The iterations that wait for an answer. */
  readonly asking?: readonly number[] | undefined;
  /** As last measured. */
  readonly millisecondsEach?: number | undefined;
  /** How many more iterations may be skipped, if there is a limit. */
  readonly skipsLeft?: number | undefined;
}

export interface AdvanceTask {
  readonly submission: Submission;
  /** Whether it is the submission's first, which must not take the store from a run that is not Temporal's. */
  readonly opening: boolean;
}

export interface RangeTask extends Range {
  readonly submission: Submission;
  readonly entry: string;
  readonly skipsLeft?: number | undefined;
}

export interface AnswerTask extends Pick<RangeTask, "submission" | "entry"> {
  readonly iteration: number;
}

/** A range that takes long is committed early, so `end` can be less than was asked for. */
export interface RangeDone {
  readonly end: number;
  readonly millisecondsEach: number;
  /** How many of its iterations were skipped. */
  readonly skipped?: number | undefined;
  /** Its last iteration waits for more budget. */
  readonly isSpent?: boolean | undefined;
  /** Its last iteration waits for an answer. */
  readonly isAsking?: boolean | undefined;
}

export interface Activities {
  /** Runs the workflow from its last commit: to its end, or to a loop with iterations that no range holds. */
  readonly advance: (task: AdvanceTask) => Promise<Spread | null>;
  readonly runRange: (task: RangeTask) => Promise<RangeDone>;
  /** Fails for as long as that iteration waits. Between attempts it holds no slot, and they add nothing to the history. */
  readonly awaitAnswer: (task: AnswerTask) => Promise<void>;
  /** Of a run that has failed or was cancelled. The last advance ends any other. */
  readonly endJob: (job: JobTicket, ending: Exclude<Ending, { status: "completed" }>) => Promise<void>;
}

/** The iteration of each loop that an activity is in, outermost first. */
export type Position = NonNullable<Place["iterations"]>;

/** A heartbeat's details. In version 1 they were the position alone. */
export interface Heartbeat {
  readonly iterations: Position;
  /** The attempts that have failed since the last progress, this one included. */
  readonly failures: number;
  /** When the store began to fail, in milliseconds since 1970. */
  readonly outageSince?: number | undefined;
}

/** A `WorkflowError`, a `RunError`, or a cancel through the journal, as data. */
export type Fault =
  | { readonly problems: readonly Problem[] }
  | { readonly reason: string; readonly place: Place }
  | { readonly isCancelled: true };
