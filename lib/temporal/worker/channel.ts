// The lanes' channel, between a worker and the thread of one activity. The worker has the journal, so that a snippet
// which blocks its thread holds up neither a transaction nor a heartbeat.
import type { Files } from "../../iceberg/files/files.ts";
import type { S3Options } from "../../iceberg/files/s3-options.ts";
import type { OfRun } from "../../lanes/channel/channel.ts";
import type { Calls } from "../../lanes/channel/calls.ts";
import type { RunEvent } from "../../run/events.ts";
import type { Ending } from "../../steps/journal.ts";
import type { Served } from "../modules.ts";
import type { AdvanceTask, Fault, Position, RangeDone, RangeTask, Spread } from "../protocol.ts";
import type { JobElsewhere, OfJob } from "./job-elsewhere.ts";

export type Assignment =
  ({ readonly type: "advance" } & AdvanceTask) | ({ readonly type: "range" } & RangeTask);

export type Task = Assignment & {
  readonly s3: S3Options | undefined;
  readonly served: Served;
  /** The name of the job's run, with a journal. */
  readonly run: string | undefined;
  /** Whether all events are wanted, and not only the client's. */
  readonly isObserved: boolean;
  /** When the server scheduled this attempt, which puts the attempts of all workers in one order. */
  readonly rank: number;
  /** The iteration of each loop under way. It is shared memory, so it is right while a snippet blocks the thread. */
  readonly iterations: Float64Array;
};

export type Outcome =
  | { readonly type: "done"; readonly value: Spread | RangeDone | null }
  /** In an `outage` the store has failed, whatever the fault says. */
  | { readonly type: "failed"; readonly fault: Fault; readonly outage: boolean };

export interface OfWorker extends Pick<OfRun, "print" | "tell">, OfJob {
  /** The loops that the iterations in shared memory are of. */
  enterLoops(loops: readonly string[]): void;
  committed(): void;
  owning(owner: string): void;
  /** It completed with these rows, or waits. */
  endJob(how: Extract<Ending, { status: "waiting" }> | { readonly rows: string | undefined }): unknown;
}

export interface OfActivity {
  perform(task: Task): Promise<Outcome>;
  cancel(): void;
  answer(token: string, answer: string): void;
}

export interface ActivityContext extends Pick<Task, "served" | "rank"> {
  /** The store's. */
  readonly files: Files;
  readonly worker: Calls<OfWorker>;
  readonly job: JobElsewhere | undefined;
  readonly signal: AbortSignal;
  readonly print: (text: string) => void;
  readonly tell: (event: RunEvent) => void;
  readonly moveTo: (position: Position) => void;
}
