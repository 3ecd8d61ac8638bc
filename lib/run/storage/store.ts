// How a store takes part in a run, from opening to handing over the outputs.
import type { Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Batches } from "../../../actors/operator.ts";
import type { Schedule } from "../../../actors/schedule.ts";
import type { Checkpoint, Committer, DocumentStore } from "../../../actors/store.ts";
import type { FileKeeper, FileLedger, Iterations } from "../../files/file-ledger.ts";
import type { Variables } from "../../snippets/host.ts";
import type { InputRows } from "../../tables/input-batches.ts";
import type { Loop } from "../loops/loop.ts";
import type { Plan } from "../../workflow/plan/plan-graph.ts";
import type { Graph } from "../../workflow/graph.ts";
import type { Warning } from "../events.ts";
import type { OpenJob } from "../../steps/journal.ts";
import type { VersionOptions } from "../version/version.ts";
import type { Hosts } from "../hosts.ts";
import type { Tally } from "../tally.ts";

export interface Store {
  /** Throws a `WorkflowError` to refuse the run. */
  open(run: StoredRun): Awaitable<OpenStore>;
  /** What it knows of the workflow of the run to go on from, if there is one. */
  held?(): Promise<
    { readonly imported: Imported | undefined; hasShapeOf(graph: Graph): boolean } | undefined
  >;
}

/** A workflow that was translated from another format. A later version may translate it otherwise. */
export interface Imported {
  /** A digest of what it was translated from. */
  readonly origin: string;
  /** The workflow, as JSON. */
  readonly definition: string;
}

export interface StoredRun {
  readonly graph: Graph;
  readonly plan: Plan;
  /** What checkpoints count positions in. Unlike the plan, it has one region for a whole concurrent loop. */
  readonly schedule: Schedule;
  readonly hosts: Hosts;
  readonly tally: Tally;
  readonly warn: (warning: Warning) => void;
  /** With their defaults. */
  readonly parameters: Variables;
  /** By the id of their `input` operator. */
  readonly inputs?: Readonly<Record<string, InputRows>> | undefined;
  /** The answers that the run has used, as a list that only grows. */
  readonly questions: { readonly saved: readonly string[]; restore(texts: readonly string[]): void };
  /** All so far, in their order. */
  readonly warnings: ReadonlyMap<string, Warning>;
  /** Where the files that other processes have used are noted. */
  readonly files: FileLedger;
  /** The iterations that lanes have finished, and Loop End has not seen yet. */
  readonly ahead: StoredAhead;
  readonly directory: string | undefined;
  /** Aborts when the run ends. */
  readonly signal: AbortSignal;
  /** By Loop Start id. */
  readonly loops: ReadonlyMap<string, Loop>;
  readonly options: VersionOptions;
  readonly cancelled: AbortSignal;
  /** With a journal. The store then goes on only under the name of the run that it has kept. */
  readonly job?: Pick<OpenJob, "run" | "continue"> | undefined;
  /** Asked before each checkpoint is kept, and may hold the run up. */
  mayCommit(mustLast: boolean): Promise<boolean>;
}

export interface StoredAhead {
  readonly hasNews: boolean;
  cut(checkpoint: Checkpoint): Cut;
  restore(records: readonly string[]): void;
}

/** What a commit is to hold: the first `keep` records of the commit before, which is all or none, and then these. */
export interface Cut {
  readonly keep: number;
  readonly records: string[];
  /** Whether the commit has the work that was done in this iteration. */
  holds(iterations: Iterations): boolean;
}

export interface OpenStore {
  readonly documents: DocumentStore;
  readonly committer?: Committer;
  /** Where an earlier run got to. */
  readonly from?: Checkpoint | undefined;
  /** Milliseconds between commits. */
  readonly commitEvery?: number;
  /** Takes files back as far as a commit. Without it, a run that does not complete takes back all. */
  readonly files?: FileKeeper;
  /** The caller's rows for an `input` operator, by way of the store. */
  watchInput?(id: string): InputRows;
  /** Settles once a kill cannot lose the run's questions and answers so far. Workers may be running. */
  keepQuestions?(): Promise<void>;
  /** The actors have ended, and the run has not completed: commits what is finished. Never rejects. */
  stop?(): Awaitable<void>;
  /** The run has completed. What this gives must stay readable after `close`. */
  finish(): Awaitable<ReadonlyMap<string, Output>>;
  /** The run is over, however it ended. */
  close(): Awaitable<void>;
}

export interface Output {
  /** A function if the table is not to be had for free; it may throw. */
  readonly table: Table | (() => Table);
  batches(): Batches;
}
