// All that opens traces of formats 1 and 2. They have no record of an iteration or a task, so those are made from
// what each set of actors told.
import * as v from "valibot";
import { loopKey, moment } from "../summary/moment.ts";
import { series } from "../summary/series.ts";
import { NO_CALLS, operatorKey, questionKey, summary } from "../summary/summary.ts";
import type { Gap, Line } from "./gap.ts";
import { isOver } from "./is-over.ts";
import {
  asked,
  count,
  type IterationRecord,
  type Path,
  path,
  phase,
  STORE,
  type StatusRecord,
  type TaskRecord,
  text,
  type TracedActor,
  traceRecord,
  type WorkflowRecord,
} from "./records.ts";

const number = v.optional(v.number());
const oldAsked = v.omit(asked, ["token"]);
const oldPhase = v.object({ ...phase.entries, type: v.literal("iteration"), ms: number });
const skipped = v.object({
  type: v.literal("skipped"),
  loop: text,
  path,
  operator: text,
  message: text,
  attempts: count,
});
const slowest = v.array(v.object({ path, ms: v.number() }));

/** Of format 2 alone. */
const gap = v.object({
  type: v.literal("gap"),
  summary: v.object({
    ...v.omit(summary, ["calls"]).entries,
    now: v.omit(moment, ["busy", "tasks"]),
    loops: v.record(text, v.object({ series, slowest, skipped: v.array(skipped), skips: count })),
    work: v.record(text, v.object({ ms: v.number(), retries: count })),
    questions: v.array(oldAsked),
  }),
});

type Unchanged = Exclude<(typeof traceRecord.options)[number], { entries: { type: { literal: Changed } } }>;
type Changed = "phase" | "iteration" | "task" | "asked";
const changed: readonly string[] = ["phase", "iteration", "task", "asked"] satisfies Changed[];

export const oldLine = v.variant("type", [
  ...traceRecord.options.filter((each): each is Unchanged => !changed.includes(each.entries.type.literal)),
  v.object({ type: v.literal("wait"), actor: text, reason: text, attempt: v.optional(count), delay: number }),
  oldAsked,
  oldPhase,
  skipped,
  gap,
]);

type Old<Type> = Extract<v.InferOutput<typeof oldLine>, { type: Type }>;

export class Formats1And2 {
  readonly #version: number;
  readonly #give: (line: Line) => void;
  readonly #actors = new Map<string, TracedActor>();
  /** By `loopKey`. */
  readonly #places = new Map<string, Path>();
  /** By actor id. */
  readonly #waits = new Map<string, TaskRecord>();
  /** By loop and path, as each was last given. */
  readonly #iterations = new Map<string, IterationRecord>();
  #workflow: WorkflowRecord | undefined;
  #tasks = 0;

  constructor(version: number, give: (line: Line) => void) {
    this.#version = version;
    this.#give = give;
  }

  add(record: Old<string>): void {
    switch (record.type) {
      case "iteration":
        return this.#moved(record);
      case "wait":
        return this.#wait(record);
      case "skipped":
        return this.#change(record.loop, record.path, skipOf(record));
      case "gap":
        return this.#give(this.#leap(record));
      case "asked":
        return this.#give({ ...record, token: record.id });
      case "called":
        this.#endWait(record.actor);
        return this.#give({ ...record, path: this.#placeOf(record.actor)?.path });
      case "message":
        this.#give(record);
        // Format 1 recorded a message as it arrived.
        if (this.#version === 1 && record.from !== STORE && record.to !== STORE)
          this.#give({ type: "arrived", number: record.number });
        return;
    }
    if (record.type === "workflow") this.#workflow = record;
    if (record.type === "actors") for (const actor of record.actors) this.#actors.set(actor.id, actor);
    if (record.type === "state" && record.state === "terminated") this.#endWait(record.actor);
    if (record.type === "status" && isOver(record.status)) this.#end(record);
    this.#give(record);
  }

  #moved({ ms, ...record }: Old<"iteration">): void {
    const { loop, lane, total } = record;
    this.#places.set(loopKey(loop, lane), record.path);
    this.#give({ ...record, type: "phase" });
    const known = this.#iterations.get(keyOf(loop, record.path));
    const ofLoop = record.path.length === 1 && total !== undefined ? { total } : {};
    if (record.phase === "jumped" || record.phase === "exited") {
      const state = known?.state === "skipped" ? "skipped" : "done";
      this.#change(loop, record.path, { ...ofLoop, state, ms: ms ?? known?.ms });
    } else if (!known && (record.phase === "output" || record.phase === "failed")) {
      this.#change(loop, record.path, ofLoop);
    }
  }

  #wait({ actor, reason, attempt = 0, delay }: Old<"wait">): void {
    const state =
      reason === "retry"
        ? "retrying"
        : (["rate", "answer", "breakpoint"] as const).find((each) => each === reason);
    if (!state) return;
    this.#endWait(actor);
    const [operator = ""] = this.#actors.get(actor)?.operators ?? [];
    const place = this.#placeOf(actor);
    const ofRetry = state === "retrying" && { attempt: attempt + 1, ms: delay };
    const task: TaskRecord = {
      type: "task",
      id: ++this.#tasks,
      operator,
      path: numbersIn(place?.path),
      state,
      ...ofRetry,
    };
    this.#waits.set(actor, task);
    this.#give(task);
    if (!place) return;
    const { retries = 0 } = this.#iterations.get(keyOf(place.loop, place.path)) ?? {};
    this.#change(place.loop, place.path, { state, ...(ofRetry && { retries: retries + 1 }) });
  }

  #endWait(actor: string): void {
    const [task, place] = [this.#waits.get(actor), this.#placeOf(actor)];
    if (!task) return;
    this.#waits.delete(actor);
    this.#give({ ...task, state: "waited" });
    if (place && this.#iterations.get(keyOf(place.loop, task.path))?.state === task.state)
      this.#change(place.loop, task.path, { state: "running" });
  }

  #end({ status, failure }: StatusRecord): void {
    const { iterations = [], operator = "", reason = "" } = failure ?? {};
    const numbers = iterations.map(({ iteration }) => iteration);
    for (const [depth, { loop }] of iterations.entries())
      this.#change(loop, numbers.slice(0, depth + 1), {
        state: "failed",
        error: { operator, reason, attempts: 1 },
      });
    for (const each of this.#iterations.values())
      if (!isOver(each.state))
        this.#change(each.loop, each.path, { state: status === "parked" ? status : "abandoned" });
  }

  /** It tells only of the slowest iterations and the first skipped. Any that was under way before it has ended since. */
  #leap({ summary: old }: Old<"gap">): Gap {
    const iterations = [...this.#iterations.values()].flatMap((each): IterationRecord | [] =>
      isOver(each.state) ? [] : { ...each, state: "done" },
    );
    const loops: Gap["summary"]["loops"] = {};
    for (const { start: loop, nest } of this.#workflow?.loops ?? []) {
      const [known, total] = [old.loops[loopKey(loop)], old.now.loops[loopKey(loop)]?.total];
      if (!known) continue;
      const counts = { done: Math.max(0, known.series.iterations - known.skips), skipped: known.skips };
      loops[loopKey(loop)] = { series: known.series, counts, ...(nest.length === 1 && { total, first: 0 }) };
      for (const each of [...known.slowest, ...known.skipped]) {
        const facts = "ms" in each ? { ms: each.ms } : skipOf(each);
        iterations.push({ type: "iteration", loop, path: numbersIn(each.path), state: "done", ...facts });
      }
    }
    const [work, calls]: [Gap["summary"]["work"], Gap["summary"]["calls"]] = [{}, {}];
    for (const { id, operators } of old.actors) {
      const { ms = 0, retries = 0 } = old.work[id] ?? {};
      work[id] = ms;
      (calls[operatorKey(operators[0] ?? "")] ??= { ...NO_CALLS }).retries += retries;
    }
    for (const actor of old.actors) this.#actors.set(actor.id, actor);
    for (const [key, each] of Object.entries(old.now.loops)) this.#places.set(key, each.path);
    this.#iterations.clear();
    this.#waits.clear();
    const questions = Object.fromEntries(
      old.questions.map((each) => [questionKey(each.id), { ...each, token: each.id }]),
    );
    const now = { ...old.now, busy: {}, tasks: {} };
    return { type: "gap", summary: { ...old, now, loops, work, calls, questions }, iterations };
  }

  #placeOf(id: string): { loop: string; path: Path } | undefined {
    const { lane, operators: [operator = ""] = [] } = this.#actors.get(id) ?? {};
    const loop = this.#workflow?.regions.find(({ operators }) => operators.includes(operator))?.loops.at(-1);
    return loop === undefined ? undefined : { loop, path: this.#places.get(loopKey(loop, lane)) ?? [null] };
  }

  #change(loop: string, where: Path, changes: Partial<IterationRecord>): void {
    if (where.includes(null)) return;
    const before = this.#iterations.get(keyOf(loop, where));
    const record = {
      type: "iteration",
      loop,
      path: numbersIn(where),
      state: "running",
      ...before,
      ...changes,
    } as const;
    this.#iterations.set(keyOf(loop, where), record);
    this.#give({ ...record, was: before?.state });
  }
}

function skipOf({ operator, message: reason, attempts }: Old<"skipped">): Partial<IterationRecord> {
  return { state: "skipped", error: { operator, reason, attempts } };
}

function keyOf(loop: string, where: Path): string {
  return `${where.join()} ${loop}`;
}

function numbersIn(where: Path = []): number[] {
  return where.filter((each) => each !== null);
}
