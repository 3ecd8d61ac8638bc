// What is known of a run as a whole. It stays small however long the run, and outlasts the records it is made from.
import * as v from "valibot";
import { actor, asked, breakpoint, count, path, skipped, text, type TraceRecord } from "../trace/records.ts";
import { applyRecord, copyMoment, endsIteration, loopKey, moment } from "./moment.ts";
import { emptySeries, extendSeries, series } from "./series.ts";

const most = { warnings: 100, slowest: 5, skipped: 200, questions: 1000 };

const loopSummary = v.object({
  series,
  slowest: v.array(v.object({ path, ms: v.number() })),
  /** The first of its skipped iterations, and how many there are. */
  skipped: v.array(skipped),
  skips: count,
});

export const summary = v.object({
  messages: count,
  actors: v.array(actor),
  warnings: v.array(text),
  now: moment,
  /** By `loopKey`. */
  loops: v.record(text, loopSummary),
  /** By actor id: the milliseconds in its operator, and how often it was retried. */
  work: v.record(text, v.object({ ms: v.number(), retries: count })),
  /** The first of the questions that wait, and how many do. */
  questions: v.array(asked),
  unanswered: count,
  breakpoints: v.array(breakpoint),
  /** By actor id: the message in which it last reported a failure. */
  failedAt: v.record(text, count),
});

export type Summary = v.InferOutput<typeof summary>;
export type LoopSummary = v.InferOutput<typeof loopSummary>;

export function emptySummary(): Summary {
  const lists = { actors: [], warnings: [], questions: [], breakpoints: [] };
  return { messages: 0, unanswered: 0, now: copyMoment(), loops: {}, work: {}, failedAt: {}, ...lists };
}

export function summarize(to: Summary, record: TraceRecord): void {
  const loopOf = (id: string): LoopSummary =>
    (to.loops[loopKey(id)] ??= { series: emptySeries(), slowest: [], skipped: [], skips: 0 });
  const workOf = (id: string): Summary["work"][string] => (to.work[id] ??= { ms: 0, retries: 0 });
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
      if (to.warnings.length === most.warnings) return;
      to.warnings.push(
        record.operator === undefined ? record.message : `${record.operator}: ${record.message}`,
      );
      return;
    case "returned":
      workOf(record.actor).ms += record.ms;
      return;
    case "wait":
      if (record.reason === "retry") workOf(record.actor).retries += 1;
      return;
    case "iteration": {
      const [loop, { ms }] = [loopOf(record.loop), record];
      if (endsIteration(record)) extendSeries(loop.series, record, to.messages);
      if (ms === undefined || ms <= (loop.slowest[most.slowest - 1]?.ms ?? -1)) return;
      loop.slowest = [...loop.slowest, { path: record.path, ms }]
        .toSorted((a, b) => b.ms - a.ms)
        .slice(0, most.slowest);
      return;
    }
    case "skipped": {
      const loop = loopOf(record.loop);
      if (loop.skips++ < most.skipped) loop.skipped.push(record);
      return;
    }
    case "asked":
      // A retry asks again.
      if (to.questions.some(({ id }) => id === record.id)) return;
      to.unanswered += 1;
      if (to.questions.length < most.questions) to.questions.push(record);
      return;
    case "answered":
      to.unanswered = Math.max(0, to.unanswered - 1);
      to.questions = to.questions.filter(({ id }) => id !== record.id);
      return;
    case "breakpoints":
      to.breakpoints = record.breakpoints;
  }
}
