// What the page asks of the server, and what it gets. The page keeps no history: it asks for one view at a
// time, so a reload catches up at once, and a slow or closed page leaves nothing waiting.
import * as v from "valibot";
import type { LoopMoment, Moment } from "./summary/moment.ts";
import type { Series } from "./summary/series.ts";
import type { LoopSummary, Summary } from "./summary/summary.ts";
import {
  breakpoint,
  count,
  messageKinds,
  type MessageRecord,
  type Path,
  path,
  type Status,
  type TracedActor,
  type TracedFailure,
  type WorkflowRecord,
} from "./trace/records.ts";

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
  v.object({ type: v.literal("setBreakpoints"), breakpoints: v.array(breakpoint) }),
  /** Values are as the user typed them. */
  v.object({ type: v.literal("setVariable"), loop: v.string(), name: v.string(), json: v.string() }),
  v.object({ type: v.literal("answer"), id: v.string(), fields: v.array(v.tuple([v.string(), v.string()])) }),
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

/** One iteration of a loop. */
export interface Place {
  readonly loop: string;
  readonly path: Path;
}

/** What is known of all of a loop's iterations. */
export interface Plot extends Series, Omit<LoopSummary, "series"> {
  readonly loop: string;
}

export interface Step {
  readonly message: MessageRecord;
  /** The last message that had been sent when it arrived. Absent while it is on its way, and for the store. */
  readonly arrivedAfter: number | undefined;
  /** The actors whose states differ from the step before; for the first step, all. */
  readonly changes: Moment["states"];
}

export interface View extends Pick<
  Summary,
  "warnings" | "messages" | "work" | "questions" | "unanswered" | "breakpoints"
> {
  readonly revision: number;
  readonly title: string;
  readonly source: "live" | "trace" | "truncatedTrace";
  readonly outline: Outline | undefined;
  /** These, and those of the summary, are about the run as it is now, wherever the view stops. */
  readonly status: Status;
  /** Why it is paused. */
  readonly reason: string | undefined;
  /** The worker that waits at a breakpoint. */
  readonly stopped: string | undefined;
  readonly failure:
    (TracedFailure & { readonly message: number; readonly actor: string | undefined }) | undefined;
  readonly dropped:
    (Range & { readonly from: Place | undefined; readonly to: Place | undefined }) | undefined;
  /** The workers that are inside a call, and where each loop is outside the lanes. */
  readonly busy: readonly string[];
  readonly places: readonly Pick<LoopMoment, "loop" | "path" | "phase" | "total">[];
  /** The first and the last message that pass the filter. */
  readonly matches: Range | undefined;
  /** The message it stops at, 0 before the first, and everything as that message left it. */
  readonly at: number;
  readonly moment: Moment;
  readonly steps: readonly Step[];
  readonly plots: readonly Plot[];
}
