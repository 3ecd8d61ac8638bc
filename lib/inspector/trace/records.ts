// The trace format: a header, then one record a line, each a JSON object. These schemas are its definition.
import * as v from "valibot";

export const FORMAT = "dalsegno-trace";
export const VERSION = 1;

/** Stands for the store where a message names its sender or receiver. No actor has this id. */
export const STORE = "store";

export const messageKinds = ["control", "state", "data", "store"] as const;

const text = v.string();
const texts = v.array(text);
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const named = v.array(v.object({ name: text, text }));

/** The iteration of each loop of a nest, outermost first. Null where it is not known yet. */
const path = v.array(v.nullable(count));

export const header = v.object({ format: v.literal(FORMAT), version: v.literal(VERSION), title: text });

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
  /** `nest` is the Loop Start ids around the loop, outermost first, and then its own. */
  loops: v.array(v.object({ start: text, end: text, nest: texts })),
  statecharts: v.object({ controller: statechart, coordinator: statechart, worker: statechart }),
});

const actor = v.object({
  id: text,
  kind: v.picklist(["controller", "coordinator", "worker"]),
  /** The prefix of its lane of a concurrent loop; empty for the run's own actors. */
  lane: text,
  /** The operators it runs or coordinates. */
  operators: texts,
});

const message = v.object({
  type: v.literal("message"),
  /** From 1, in the order of delivery. */
  number: count,
  /** Milliseconds since the actors started. */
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

/** An output port has emitted more rows, or starts afresh with a total of 0. */
const port = v.object({
  type: v.literal("port"),
  actor: text,
  total: count,
  /** The iteration that the rows are of. Loop End's are of the loops around its own. */
  path: v.optional(path),
  /** Its first rows, given whenever they change. */
  preview: v.optional(
    v.object({
      columns: v.array(v.object({ name: text, type: text })),
      moreColumns: count,
      rows: v.array(v.array(v.nullable(text))),
    }),
  ),
});

const variable = v.object({ name: text, text, number: v.optional(v.number()) });

const iteration = v.object({
  type: v.literal("iteration"),
  lane: text,
  loop: text,
  path,
  /** `output` is when Loop Start has given its rows; `empty` is an entry with no iterations. */
  phase: v.picklist(["began", "output", "jumped", "exited", "empty", "failed"]),
  variables: v.optional(v.array(variable)),
});

const failure = v.object({
  reason: text,
  operator: v.optional(text),
  snippet: v.optional(text),
  line: v.optional(count),
  code: v.optional(text),
  iterations: v.array(v.object({ loop: text, iteration: count })),
});

const status = v.object({
  type: v.literal("status"),
  status: v.picklist(["running", "paused", "completed", "failed", "cancelled"]),
  failure: v.optional(failure),
});

export const traceRecord = v.variant("type", [
  message,
  v.object({ type: v.literal("state"), actor: text, state: text }),
  port,
  iteration,
  status,
  workflow,
  v.object({ type: v.literal("actors"), actors: v.array(actor) }),
  v.object({ type: v.literal("warning"), operator: v.optional(text), message: text }),
]);

export type TraceRecord = v.InferOutput<typeof traceRecord>;
export type WorkflowRecord = v.InferOutput<typeof workflow>;
export type MessageRecord = v.InferOutput<typeof message>;
export type PortRecord = v.InferOutput<typeof port>;
export type IterationRecord = v.InferOutput<typeof iteration>;
export type StatusRecord = v.InferOutput<typeof status>;
export type TracedActor = v.InferOutput<typeof actor>;
export type TracedFailure = v.InferOutput<typeof failure>;
export type TracedVariable = v.InferOutput<typeof variable>;
export type Statechart = v.InferOutput<typeof statechart>;
export type Path = v.InferOutput<typeof path>;
export type MessageKind = MessageRecord["kind"];

/** Takes a run's records, in order. It must not throw. */
export type Sink = (record: TraceRecord) => void;
