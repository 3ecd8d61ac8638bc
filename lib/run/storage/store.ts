// How a store takes part in a run, from opening to handing over the outputs.
import type { Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Batches } from "../../../actors/operator.ts";
import type { Schedule } from "../../../actors/schedule.ts";
import type { Checkpoint, Committer, DocumentStore } from "../../../actors/store.ts";
import type { Loop } from "../loops/loop.ts";
import type { Plan } from "../../workflow/plan/plan-graph.ts";
import type { Graph } from "../../workflow/graph.ts";
import type { Warning } from "../events.ts";
import type { Hosts } from "../hosts.ts";
import type { Tally } from "../tally.ts";

export interface Store {
  /** Throws a `WorkflowError` to refuse the run. */
  open(run: StoredRun): Awaitable<OpenStore>;
}

export interface StoredRun {
  readonly graph: Graph;
  readonly plan: Plan;
  /** What checkpoints count positions in. Unlike the plan, it has one region for a whole concurrent loop. */
  readonly schedule: Schedule;
  readonly hosts: Hosts;
  readonly tally: Tally;
  readonly warn: (warning: Warning) => void;
  readonly directory: string | undefined;
  /** Aborts when the run ends. */
  readonly signal: AbortSignal;
  /** By Loop Start id. */
  readonly loops: ReadonlyMap<string, Loop>;
}

export interface OpenStore {
  readonly documents: DocumentStore;
  readonly committer?: Committer;
  /** Where an earlier run got to. */
  readonly from?: Checkpoint | undefined;
  /** The run is about to read this file. */
  noteInput?(path: string): Awaitable<void>;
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
