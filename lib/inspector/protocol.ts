// What the page asks of the server, and what it gets. The page keeps no history: it asks for one view at a
// time, so a reload catches up at once, and a slow or closed page leaves nothing waiting.
import * as v from "valibot";
import {
  messageKinds,
  type MessageRecord,
  type Path,
  type StatusRecord,
  type TracedActor,
  type TracedFailure,
  type WorkflowRecord,
} from "./trace/records.ts";
import type { Moment } from "./history/moment.ts";

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const path = v.array(v.nullable(count));

const filter = v.object({
  kinds: v.array(v.picklist(messageKinds)),
  /** Only messages sent inside this loop. */
  loop: v.optional(v.string()),
  /** An iteration for each loop of its nest, outermost first; null for any. */
  path,
});

export const query = v.object({
  filter,
  /** The message to stop at. Without it, the latest. */
  at: v.optional(count),
  /** The first message on show, which stays so for as long as `at` is in sight. */
  from: v.optional(count),
  /** The loops whose variables are plotted. */
  plots: v.array(v.string()),
  /** How many actors the page knows, so that the outline is sent only when it has grown. */
  actors: count,
  /** Waits until the history is no longer at this revision. */
  after: v.optional(count),
});

export const command = v.variant("type", [
  v.object({ type: v.picklist(["pause", "resume", "cancel"]) }),
  v.object({ type: v.literal("step"), loop: v.optional(v.string()) }),
  v.object({ type: v.literal("runTo"), loop: v.string(), path }),
]);

export type Filter = v.InferOutput<typeof filter>;
export type Query = v.InferOutput<typeof query>;
export type Command = v.InferOutput<typeof command>;

export interface Outline {
  readonly workflow: WorkflowRecord;
  readonly actors: readonly TracedActor[];
}

export interface Range {
  readonly first: number;
  readonly last: number;
}

/** Consecutive iterations of a loop, as one step of its plots. */
export interface Bucket {
  /** The message that ended the last of them, and which iteration that was. */
  readonly message: number;
  readonly path: Path;
  /** For each variable, its least, greatest and last value. */
  readonly values: readonly (readonly [number, number, number] | null)[];
}

export interface Plot {
  readonly loop: string;
  readonly names: readonly string[];
  /** How many iterations have ended, and how many of them make a bucket. */
  readonly iterations: number;
  readonly width: number;
  readonly buckets: readonly Bucket[];
}

export interface Step {
  readonly message: MessageRecord;
  /** The actors whose states differ from the step before; for the first step, all. */
  readonly changes: Moment["states"];
}

export interface View {
  readonly revision: number;
  readonly title: string;
  readonly source: "live" | "trace" | "truncatedTrace";
  readonly outline: Outline | undefined;
  /** These five are about the run as it is now, wherever the view stops. */
  readonly status: StatusRecord["status"];
  readonly failure: (TracedFailure & { readonly message: number }) | undefined;
  readonly warnings: readonly string[];
  readonly messages: number;
  readonly dropped: Range | undefined;
  /** The first and the last message that pass the filter. */
  readonly matches: Range | undefined;
  /** The message it stops at, 0 before the first, and everything as that message left it. */
  readonly at: number;
  readonly moment: Moment;
  readonly steps: readonly Step[];
  readonly plots: readonly Plot[];
}
