// What a run needs of a journal. All that crosses it is plain data, so that a lane elsewhere can reach it too.
import type { Awaitable } from "../../actors/awaitable.ts";

export interface JobKeeper {
  /** Takes the job for one run. Rejects with a `WorkflowError` if another process has it, or the journal is refused. */
  begin(beginning: Beginning): Promise<OpenJob>;
}

export interface Beginning {
  readonly job: string;
  readonly budget: number | undefined;
  /** Somebody has cancelled the job. */
  onCancel(): void;
  /** An open question has been answered, in whichever process. */
  readonly onAnswer: (token: string, answer: string) => void;
  /** The job is no longer this run's, or the journal can no longer be written. */
  onLost(error: Error): void;
}

/** A failure of any method is the journal's, and ends the run. */
export interface OpenJob {
  /** Names this run of this job in this journal. Entries are used at most once under one name. */
  readonly run: string;
  /** What the job's calls have cost in its earlier runs. */
  readonly spent: number;
  /**
   * Before any call: goes on under the name of a run that a store has kept. False, and nothing changes, unless that was
   * the job's last run and nothing has been forgotten since.
   */
  continue(run: string): Awaitable<boolean>;
  /**
   * Before a step's first call in this run. Remembers `text`, unless there are entries of this version that another text
   * made and the step has no version of its own: then it gives how many.
   */
  meetStep(step: StepRecord): Awaitable<number>;
  /** Uses up an entry of this call, or else gives the key under which to make it. */
  take(call: CallRecord): Awaitable<Taken>;
  /** Settles once a kill cannot lose it. */
  keep(ticket: Ticket, result: string, cost: number): Awaitable<void>;
  /** What an attempt has cost whose result is not kept. */
  spend(cost: number): Awaitable<void>;
  /** Keeps a question unless its token is kept, and gives what is kept. It is open again if it has no answer. */
  ask(question: QuestionRecord): Awaitable<KeptQuestion>;
  /** Closes an open question with this answer, or with none as expired. Gives what is kept, since another may have been first. */
  settle(token: string, answer: string | undefined): Awaitable<KeptQuestion>;
  /** Every question that the job has ever kept under this token or id. */
  find(name: string): Awaitable<readonly FoundQuestion[]>;
  /**
   * The run can only wait for answers, to the tokens that `open` gives. It stays while this gives a promise, which
   * settles with the next `settle`, or when it is time to end.
   */
  stay?(open: () => readonly string[]): Promise<void> | undefined;
  /** Read whenever the journal tells others of the run. */
  watch(progress: () => Progress): void;
  /** Questions that this run has not left open are withdrawn if it has completed, is cancelled, or waits for answers. */
  end(ending: Ending): Promise<void>;
}

export interface StepRecord {
  readonly name: string;
  readonly version: string;
  readonly hasVersion: boolean;
  /** A digest. */
  readonly text: string;
}

export interface CallRecord {
  readonly step: string;
  readonly version: string;
  /** A digest. */
  readonly argument: string;
  /** The operator, the iterations, the row and the call's number among its equals there. */
  readonly place: string;
  /**
   * That of the snippet which calls. One that runs again, after an answer or a resume, comes to the same place in the
   * same attempt, and gets the entry that it had. A retry does not.
   */
  readonly attempt: number;
  /** Of the outermost loop. */
  readonly iteration: number | undefined;
  /** In milliseconds, counted back from when the run began. */
  readonly maxAge: number | undefined;
}

export type Ticket = string | number;

export type Taken = { readonly result: string } | { readonly ticket: Ticket; readonly key: string };

export interface QuestionRecord {
  readonly token: string;
  readonly id: string;
  /** Of the outermost loop. */
  readonly iteration: number | undefined;
  /** The rest of the question, as saved variables: `operator`, `iterations`, `rows` and `columns`. */
  readonly saved: string;
  /** In milliseconds. */
  readonly timeout: number | undefined;
}

export interface KeptQuestion {
  /** In milliseconds since 1970. */
  readonly askedAt: number;
  readonly expiresAt: number | undefined;
  /** As saved variables. */
  readonly answer: string | undefined;
  readonly isExpired: boolean;
}

export interface FoundQuestion extends KeptQuestion {
  readonly token: string;
  readonly saved: string;
  readonly isWithdrawn: boolean;
}

export interface StepCounts {
  /** Calls that succeeded in this run. */
  readonly made: number;
  readonly reused: number;
  readonly failed: number;
  readonly cost: number;
}

export interface Progress {
  /** Iterations of the outermost loop, as they finish. */
  readonly done: number;
  readonly total: number | undefined;
  readonly skipped: number;
  /** The error of the last iteration that was skipped. */
  readonly lastSkip?: string;
  readonly steps: Readonly<Record<string, StepCounts>>;
}

export type Ending =
  /** `rows` gives the first output as saved variables, or nothing if it is larger than `limit` bytes. */
  | { readonly status: "completed"; rows(limit: number): Awaitable<string | undefined> }
  | { readonly status: "waiting"; readonly reason: "answers" | "budget"; readonly open: readonly string[] }
  /** After a refusal nothing has run, so the job is put back as it was. */
  | { readonly status: "failed"; readonly error: string; readonly isRefusal?: boolean }
  /** `interrupted` is for a run that was stopped so that another process may take it up. */
  | { readonly status: "cancelled" | "interrupted" };
