// What the page asks of the server, and what it gets. The page keeps no history: it asks for one view at a
// time, so a reload catches up at once, and a slow or closed page leaves nothing waiting.
import * as v from "valibot";
import type { LoopMoment, Moment } from "./summary/moment.ts";
import type { Calls, LoopSummary, Summary } from "./summary/summary.ts";
import {
  type AskedRecord,
  breakpoint,
  count,
  type IterationRecord,
  iterationStates,
  messageKinds,
  type MessageRecord,
  type Path,
  path,
  type Status,
  type TaskRecord,
  type ThrewRecord,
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

/** Which of a loop's iterations to list. */
const listing = v.object({
  loop: v.string(),
  only: v.optional(v.picklist([...iterationStates, "retried"])),
  /** Without it they are in order; with it, the greatest come first. */
  by: v.optional(v.picklist(["ms", "retries", "cost"])),
  from: v.optional(count),
});

export const PAGE_LENGTH = { grid: 200, list: 20 };

export const query = v.object({
  filter,
  /** The message to stop at. Without it, the latest. */
  at: v.optional(count),
  /** The first message on show, which stays so for as long as `at` is in sight. */
  from: v.optional(count),
  /** The loops whose iterations and plots are on show. */
  loops: v.array(listing),
  /** How many actors the page knows, so that the outline is sent only when it has grown. */
  actors: count,
  /** Waits until the history is no longer at this revision. */
  after: v.optional(count),
});

/** Its fields are as the user typed them. */
export const answer = v.object({
  type: v.literal("answer"),
  token: v.string(),
  fields: v.array(v.tuple([v.string(), v.string()])),
});

export const command = v.variant("type", [
  v.object({ type: v.picklist(["pause", "resume", "cancel"]) }),
  v.object({ type: v.literal("step"), loop: v.optional(v.string()) }),
  v.object({ type: v.literal("runTo"), loop: v.string(), path }),
  v.object({ type: v.literal("setBreakpoints"), breakpoints: v.array(breakpoint) }),
  /** As the user typed it. */
  v.object({ type: v.literal("setVariable"), loop: v.string(), name: v.string(), json: v.string() }),
  answer,
]);

export type Filter = v.InferOutput<typeof filter>;
export type Listing = v.InferOutput<typeof listing>;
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
export interface LoopView extends LoopSummary {
  readonly loop: string;
  /** One page of those that were asked for, where it starts among them, and how many they are. */
  readonly page: readonly IterationRecord[];
  readonly from: number;
  readonly matches: number;
  /** The first few that are neither done nor simply running. */
  readonly notable: readonly IterationRecord[];
  readonly retried: number;
  /** How many have no record any more. */
  readonly unlisted: number;
}

export type Port = Moment["ports"][string];

/** The run at one message. If an iteration is in focus, what is inside loops is of that iteration alone. */
export interface Focus {
  /** One for each loop that has been entered. */
  readonly loops: readonly LoopMoment[];
  readonly ports: readonly (Port & { readonly operator: string })[];
  readonly threw: readonly (ThrewRecord & { readonly operator: string })[];
  /** The iteration, with its last attempts. It is `dropped` if its messages are no longer kept. */
  readonly chosen:
    | (Place & {
        readonly record: IterationRecord | undefined;
        readonly tasks: readonly TaskRecord[];
        readonly dropped: boolean;
      })
    | undefined;
}

/** Something that has begun and not ended. An iteration with no operator is on another thread, or between two. */
export type UnderWay = Partial<Omit<TaskRecord, "path">> & {
  readonly path: Path;
  readonly loop: string | undefined;
};

export interface Step {
  readonly message: MessageRecord;
  /** The last message that had been sent when it arrived. Absent while it is on its way, and for the store. */
  readonly arrivedAfter: number | undefined;
  /** The actors whose states differ from the step before; for the first step, all. */
  readonly changes: Moment["states"];
}

export interface View extends Pick<Summary, "warnings" | "messages" | "breakpoints"> {
  readonly revision: number;
  readonly title: string;
  readonly source: "live" | "trace" | "truncatedTrace";
  readonly outline: Outline | undefined;
  /** These, and those of the summary, are about the run as it is now, wherever the view stops. */
  readonly status: Status;
  /** Why it is paused. */
  readonly reason: string | undefined;
  /** The operator that waits at a breakpoint. */
  readonly stopped: string | undefined;
  readonly failure:
    (TracedFailure & { readonly message: number; readonly actor: string | undefined }) | undefined;
  readonly dropped:
    (Range & { readonly from: Place | undefined; readonly to: Place | undefined }) | undefined;
  /** The first of each, and how many there are. */
  readonly questions: readonly AskedRecord[];
  readonly unanswered: number;
  readonly underWay: readonly UnderWay[];
  readonly unfinished: number;
  /** Each operator's time and calls, over all its workers. */
  readonly work: readonly (Calls & { readonly operator: string; readonly ms: number })[];
  /** Where each loop is outside the lanes. */
  readonly places: readonly Pick<LoopMoment, "loop" | "path" | "phase" | "total">[];
  /** The first and the last message that pass the filter. */
  readonly matches: Range | undefined;
  /** The message it stops at, 0 before the first, and everything as that message left it. */
  readonly at: number;
  readonly moment: Omit<Moment, "loops" | "ports" | "threw" | "tasks"> & {
    /** How many are open, by state, a space and operator. */
    readonly tasks: Readonly<Record<string, number>>;
  };
  readonly focus: Focus;
  readonly steps: readonly Step[];
  readonly loops: readonly LoopView[];
}
