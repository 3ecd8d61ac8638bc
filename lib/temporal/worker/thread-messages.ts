// What a worker and the thread of one of its activities say to each other.
import type { Files } from "../../iceberg/files/files.ts";
import type { S3Options } from "../../iceberg/files/s3-options.ts";
import type { EventWriter } from "../event-files.ts";
import type { AdvanceTask, Fault, Position, RangeDone, RangeTask, Spread } from "../protocol.ts";

export type Assignment =
  ({ readonly type: "advance" } & AdvanceTask) | ({ readonly type: "range" } & RangeTask);

export type Task = Assignment & {
  readonly s3: S3Options | undefined;
  /** When the server scheduled this attempt, which puts the attempts of all workers in one order. */
  readonly rank: number;
  /** The iteration of each loop under way. It is shared memory, so it is right while a snippet blocks the thread. */
  readonly iterations: Float64Array;
};

export type ToThread = Task | { readonly type: "cancel" };

/** What an activity tells while it runs. */
export type News =
  | { readonly type: "loops"; readonly loops: readonly string[] }
  | { readonly type: "print"; readonly text: string }
  | { readonly type: "committed" }
  | { readonly type: "owning"; readonly owner: string };

export type Ending =
  | { readonly type: "done"; readonly value: Spread | RangeDone | null }
  /** In an `outage` the store has failed, whatever the fault says. */
  | { readonly type: "failed"; readonly fault: Fault; readonly outage: boolean };

export interface ActivityContext {
  /** The store's. */
  readonly files: Files;
  readonly events: EventWriter;
  readonly rank: number;
  readonly signal: AbortSignal;
  readonly tell: (news: News) => void;
  readonly moveTo: (position: Position) => void;
}
