// What is known of a run as a whole. It stays small however long the run, and outlasts the records it is made from.
import * as v from "valibot";
import {
  actor,
  asked,
  breakpoint,
  count,
  type IterationRecord,
  iterationStates,
  text,
  type TraceRecord,
} from "../trace/records.ts";
import { applyRecord, copyMoment, isInOwnLane, loopKey, moment } from "./moment.ts";
import { emptySeries, extendSeries, series } from "./series.ts";

const MOST_WARNINGS = 100;

const loopSummary = v.object({
  series,
  /** How many iterations are in each state. */
  counts: v.record(v.picklist(iterationStates), count),
  /** Of an outermost loop: the most that it can have, and the first of this run, which a resume makes a later one. */
  total: v.optional(count),
  first: v.optional(count),
});

export const summary = v.object({
  messages: count,
  actors: v.array(actor),
  warnings: v.array(text),
  now: moment,
  /** By `loopKey`. */
  loops: v.record(text, loopSummary),
  /** By actor id: the milliseconds in its operator. */
  work: v.record(text, v.number()),
  /** By `operatorKey`. */
  calls: v.record(text, v.object({ retries: count, made: count, reused: count, cost: v.number() })),
  /** Those that wait, by `questionKey`, and how many they are. A gap has only the first. */
  questions: v.record(text, asked),
  unanswered: count,
  breakpoints: v.array(breakpoint),
  /** By actor id: the message in which it last reported a failure. */
  failedAt: v.record(text, count),
});

export type Summary = v.InferOutput<typeof summary>;
export type LoopSummary = v.InferOutput<typeof loopSummary>;
export type Calls = Summary["calls"][string];

export const NO_CALLS: Calls = { retries: 0, made: 0, reused: 0, cost: 0 };

export function operatorKey(operator: string): string {
  return `operator:${operator}`;
}

export function questionKey(id: string): string {
  return `question:${id}`;
}

export function emptySummary(): Summary {
  const lists = { actors: [], warnings: [], breakpoints: [] };
  return {
    messages: 0,
    unanswered: 0,
    questions: {},
    now: copyMoment(),
    loops: {},
    work: {},
    calls: {},
    failedAt: {},
    ...lists,
  };
}

export function summarize(to: Summary, record: TraceRecord): void {
  const loopOf = (id: string): LoopSummary =>
    (to.loops[loopKey(id)] ??= { series: emptySeries(), counts: {} });
  applyRecord(to.now, record);
  switch (record.type) {
    case "message":
      to.messages = record.number;
      if (record.name === "failed") to.failedAt[record.from] = record.number;
      return;
    case "actors":
      for (const each of record.actors) to.actors.push(each);
      return;
    case "warning":
      if (to.warnings.length === MOST_WARNINGS) return;
      to.warnings.push(
        record.operator === undefined ? record.message : `${record.operator}: ${record.message}`,
      );
      return;
    case "returned":
      to.work[record.actor] = (to.work[record.actor] ?? 0) + record.ms;
      return;
    case "task": {
      const calls = (to.calls[operatorKey(record.operator)] ??= { ...NO_CALLS });
      if (record.state === "retrying") calls.retries += 1;
      if (record.state === "reused") calls.reused += 1;
      if (record.state === "done" && record.step !== undefined) calls.made += 1;
      calls.cost += record.cost ?? 0;
      return;
    }
    case "phase":
      if ((record.phase === "jumped" || record.phase === "exited") && !isInOwnLane(record))
        extendSeries(loopOf(record.loop).series, record, to.messages);
      return;
    case "iteration":
      return countIteration(loopOf(record.loop), record);
    case "asked":
      // A retry asks again, perhaps about other rows.
      if (!to.questions[questionKey(record.id)]) to.unanswered += 1;
      to.questions[questionKey(record.id)] = record;
      return;
    case "answered":
      to.unanswered = Math.max(0, to.unanswered - 1);
      delete to.questions[questionKey(record.id)];
      return;
    case "breakpoints":
      to.breakpoints = record.breakpoints;
  }
}

function countIteration(loop: LoopSummary, { state, was, total, path }: IterationRecord): void {
  const { counts } = loop;
  if (was) counts[was] = (counts[was] ?? 1) - 1;
  counts[state] = (counts[state] ?? 0) + 1;
  loop.total ??= total;
  if (path.length === 1) loop.first = Math.min(loop.first ?? Infinity, ...path);
}
