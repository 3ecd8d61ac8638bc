// The trace format: a header, then one record a line, each a JSON object. These schemas are its definition.
import * as v from "valibot";

export const FORMAT = "dalsegno-trace";
export const VERSION = 3;

/** Stands for the store where a message names its sender or receiver. No actor has this id. */
export const STORE = "store";

/** The warning of a run that did not start from its beginning. */
export const RESUMED =
  "This run was resumed from its store. Messages, rows and plots are only those since then.";

export const messageKinds = ["control", "state", "data", "store"] as const;

export const text = v.string();
const texts = v.array(text);
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const named = v.array(v.object({ name: text, text }));

/** The iteration of each loop of a nest, outermost first. Null where it is not known yet. */
export const path = v.array(v.nullable(count));

export const header = v.object({
  format: v.literal(FORMAT),
  version: v.picklist([1, 2, VERSION]),
  title: text,
});

const statechart = v.object({
  initial: text,
  states: v.array(v.object({ name: text, final: v.boolean() })),
  /** Without `from`, it leaves every state. */
  transitions: v.array(v.object({ from: v.optional(text), to: text, label: text })),
});

const workflow = v.object({
  type: v.literal("workflow"),
  mode: text,
  operators: v.array(v.object({ id: text, type: text, snippets: named, properties: named })),
  regions: v.array(v.object({ id: text, operators: texts, loops: texts })),
  links: v.array(v.object({ from: text, to: text, materialized: v.boolean() })),
  /**
   * `nest` is the Loop Start ids around the loop, outermost first, and then its own. While one that
   * `holdsOuter` is under way, the variables of the loops around it cannot be edited.
   */
  loops: v.array(v.object({ start: text, end: text, nest: texts, holdsOuter: v.optional(v.boolean()) })),
  statecharts: v.object({ controller: statechart, coordinator: statechart, worker: statechart }),
});

export const actor = v.object({
  id: text,
  kind: v.picklist(["controller", "coordinator", "worker"]),
  /** The prefix of its lane of a concurrent loop; empty for the run's own actors. */
  lane: text,
  /** The operators it runs or coordinates. */
  operators: texts,
});

const message = v.object({
  type: v.literal("message"),
  /** From 1, in the order of sending. */
  number: count,
  /** Milliseconds since the actors started, pauses apart. */
  time: v.number(),
  kind: v.picklist(messageKinds),
  name: text,
  from: text,
  to: text,
  /** The innermost loop it was sent in. */
  loop: v.optional(text),
  path: v.optional(path),
  uri: v.optional(text),
  rows: v.optional(count),
  states: v.optional(v.array(v.object({ loop_counter: count, loop_start_id: text, iteration: count }))),
  note: v.optional(text),
});

/** The first rows of a table, as text. */
const preview = v.object({
  columns: v.array(v.object({ name: text, type: text })),
  moreColumns: count,
  rows: v.array(v.array(v.nullable(text))),
});

/** An output port has emitted more rows, or starts afresh with a total of 0. */
export const port = v.object({
  type: v.literal("port"),
  actor: text,
  total: count,
  /** The iteration that the rows are of. Loop End's are of the loops around its own. */
  path: v.optional(path),
  /** Given whenever it changes. */
  preview: v.optional(preview),
  /** It may hold rows from before a resume too, which were not seen. */
  partial: v.optional(v.boolean()),
});

export const variable = v.object({
  name: text,
  text,
  number: v.optional(v.number()),
  /** Of the whole value, if the text leaves some out and the value is not too large to go through. */
  hash: v.optional(v.number()),
  /** The numbers within it, such as `[0].x`, or else its length. */
  numbers: v.optional(v.array(v.object({ name: text, text, number: v.optional(v.number()) }))),
  /** Of a table, or of a list of rows. */
  preview: v.optional(preview),
  /** It cannot be edited: `each` sets it, or JSON cannot say what it is. */
  fixed: v.optional(v.boolean()),
  ofEach: v.optional(v.boolean()),
});

/** Where one set of actors has got to in a loop. */
export const phase = v.object({
  type: v.literal("phase"),
  lane: text,
  loop: text,
  path,
  /**
   * `output` is when Loop Start has given its rows, `empty` an entry with no iterations, and `over` a loop that a
   * resumed run has behind it. `stopped`, at a breakpoint, and `edited` only bring the variables up to date.
   */
  phase: v.picklist(["began", "output", "jumped", "exited", "empty", "over", "failed", "stopped", "edited"]),
  variables: v.optional(v.array(variable)),
  /** How many parts `each` has. */
  total: v.optional(count),
  /** Of one that has ended: whether the condition held. */
  held: v.optional(v.boolean()),
});

const waits = ["retrying", "rate", "quota", "answer", "breakpoint"] as const;
/** One is `abandoned` when the run, or an iteration around it, ends first, and `parked` for a later run to finish. */
const ends = ["done", "skipped", "failed", "abandoned", "parked"] as const;
export const iterationStates = ["running", ...waits, ...ends] as const;

/** All that is known of one iteration, wherever it runs. It is given whole whenever it changes. */
export const iteration = v.object({
  type: v.literal("iteration"),
  loop: text,
  path: v.array(count),
  state: v.picklist(iterationStates),
  /** Its state in the record before. */
  was: v.optional(v.picklist(iterationStates)),
  /** Of an outermost loop: the most iterations that it can have. */
  total: v.optional(count),
  /** Until it ends: when it began and when its retry is due, in milliseconds since 1970. */
  began: v.optional(v.number()),
  due: v.optional(v.number()),
  /** Once it has ended. */
  ms: v.optional(v.number()),
  /** These include its inner loops', and are left out while they are 0. */
  retries: v.optional(count),
  made: v.optional(count),
  reused: v.optional(count),
  cost: v.optional(v.number()),
  /** Its latest failure, which a retry may have made good. */
  error: v.optional(v.object({ operator: text, reason: text, attempts: count })),
});

/** An attempt of an operator, a row or a call, or a wait for one. It is given as it opens, and as it closes. */
export const task = v.object({
  type: v.literal("task"),
  id: count,
  operator: text,
  path: v.array(count),
  row: v.optional(count),
  step: v.optional(text),
  /** From 1. Of a retry's wait, the one to come. */
  attempt: v.optional(count),
  state: v.picklist(["running", ...waits, "waited", "done", "reused", "failed", "abandoned"]),
  due: v.optional(v.number()),
  /** How long it took, or how long a retry's wait is. */
  ms: v.optional(v.number()),
  /** With a call's last attempt, that of them all. */
  cost: v.optional(v.number()),
  error: v.optional(text),
});

/** An attempt of a worker has failed. The run may yet retry, or skip the iteration. */
export const threw = v.object({
  type: v.literal("threw"),
  actor: text,
  path: v.optional(path),
  reason: text,
  /** The row that a snippet failed on, and its position in the input where that is known. */
  row: v.optional(v.object({ index: v.optional(count), preview })),
});

export const asked = v.object({
  type: v.literal("asked"),
  id: text,
  /** What an answer names it by. */
  token: text,
  expiresAt: v.optional(v.number()),
  operator: text,
  path,
  total: count,
  preview,
  /** What the answer must have, with the name of each type. */
  columns: v.array(v.object({ name: text, type: text })),
});

export const breakpoint = v.union([
  v.object({ before: text }),
  v.object({ loop: text, when: text }),
  v.object({ onFailure: v.literal(true) }),
]);

const failure = v.object({
  reason: text,
  operator: v.optional(text),
  snippet: v.optional(text),
  line: v.optional(count),
  code: v.optional(text),
  iterations: v.array(v.object({ loop: text, iteration: count })),
});

/** `parked` ends a run whose questions wait in its store. */
export const statusName = v.picklist([
  "running",
  "pausing",
  "paused",
  "cancelling",
  "completed",
  "failed",
  "cancelled",
  "parked",
]);

const status = v.object({
  type: v.literal("status"),
  status: statusName,
  /** Why it paused, unless it was asked to. */
  reason: v.optional(text),
  failure: v.optional(failure),
});

export const traceRecord = v.variant("type", [
  message,
  v.object({ type: v.literal("state"), actor: text, state: text }),
  v.object({ type: v.literal("arrived"), number: count }),
  v.object({ type: v.literal("called"), actor: text, path: v.optional(path) }),
  v.object({ type: v.literal("returned"), actor: text, ms: v.number() }),
  port,
  phase,
  iteration,
  task,
  threw,
  asked,
  v.object({ type: v.literal("answered"), id: text }),
  // Only a live page is told of these.
  v.object({ type: v.literal("breakpoints"), breakpoints: v.array(breakpoint) }),
  status,
  workflow,
  v.object({ type: v.literal("actors"), actors: v.array(actor) }),
  v.object({ type: v.literal("warning"), operator: v.optional(text), message: text }),
]);

export type TraceRecord = v.InferOutput<typeof traceRecord>;
export type WorkflowRecord = v.InferOutput<typeof workflow>;
export type MessageRecord = v.InferOutput<typeof message>;
export type PortRecord = v.InferOutput<typeof port>;
export type PhaseRecord = v.InferOutput<typeof phase>;
export type IterationRecord = v.InferOutput<typeof iteration>;
export type IterationState = IterationRecord["state"];
export type TaskRecord = v.InferOutput<typeof task>;
export type StatusRecord = v.InferOutput<typeof status>;
export type TracedActor = v.InferOutput<typeof actor>;
export type TracedFailure = v.InferOutput<typeof failure>;
export type TracedVariable = v.InferOutput<typeof variable>;
export type Preview = v.InferOutput<typeof preview>;
export type ThrewRecord = v.InferOutput<typeof threw>;
export type AskedRecord = v.InferOutput<typeof asked>;
export type TracedBreakpoint = v.InferOutput<typeof breakpoint>;
export type Status = StatusRecord["status"];
export type Statechart = v.InferOutput<typeof statechart>;
export type Path = v.InferOutput<typeof path>;
export type MessageKind = MessageRecord["kind"];

/** Takes a run's records, in order. It must not throw. */
export type Sink = (record: TraceRecord) => void;
