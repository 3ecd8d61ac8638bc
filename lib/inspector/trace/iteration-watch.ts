// Makes one record of each iteration from the run's events, which are the same in any lane, thread and mode.
import type { RunEvent } from "../../run/events.ts";
import type { IterationPath } from "../../run/loops/iteration.ts";
import { RunError } from "../../run/run-error.ts";
import type { LoopFailure } from "../../run/tally.ts";
import { numbersOf } from "./describe-event.ts";
import { isOver } from "./is-over.ts";
import type { IterationRecord, IterationState, Path, Sink, TaskRecord } from "./records.ts";
import type { Stopwatch } from "./stopwatch.ts";
import { clipMessage, type OpenTask, TaskWatch } from "./task-watch.ts";

/** Of the tasks that an iteration has open, the first of these gives its state. */
const telling = ["breakpoint", "calling", "retrying", "answer", "quota", "rate"] as const;

/** An iteration that its Loop End has not taken yet, or the run around them all. */
class Open {
  readonly inner = new Map<string, Open>();
  /** With those of its inner iterations. */
  readonly tasks = Object.fromEntries(telling.map((kind) => [kind, new Set()])) as Record<
    (typeof telling)[number],
    Set<OpenTask>
  >;
  /** As it was last given. */
  given = "";
  was: IterationState | undefined;

  constructor(
    readonly record: IterationRecord,
    /** On the clock of iterations. */
    public since: number,
  ) {}
}

export class IterationWatch {
  readonly #sink: Sink;
  readonly #clock: Pick<Stopwatch, "now">;
  readonly #tasks: TaskWatch;
  readonly #outermost = new Map<string, Open>();
  /** How long operators have kept the thread. That time counts only for their own iterations. */
  #kept = 0;

  constructor(sink: Sink, clock: Pick<Stopwatch, "now">) {
    this.#sink = sink;
    this.#clock = clock;
    this.#tasks = new TaskWatch(clock, (task, record) => this.#tookPlace(task, record));
  }

  note(event: RunEvent): void {
    switch (event.type) {
      case "iterationStarted":
      case "iterationRan": {
        const opens = this.#enter(pathOf(event));
        if (opens.length === 1) opens[0]!.record.total = event.total;
        if (event.type === "iterationStarted" || event.phase === "started") return this.#give(opens);
        return this.#finish(pathOf(event), event.skipped);
      }
      case "iterationSkipped":
        return this.#finish(pathOf(event), event);
      case "iterationEnded": {
        const path = pathOf(event);
        this.#finish(path, undefined);
        return void (this.#find(path.slice(0, -1)).at(-1)?.inner ?? this.#outermost).delete(keyOf(event));
      }
      case "failed":
        if (event.error instanceof RunError) this.#fail(event.error);
        return this.#endAll("abandoned");
      case "completed":
      case "cancelled":
        return this.#endAll("abandoned");
      case "parked":
        return this.#endAll("parked");
      default:
        return this.#tasks.note(event);
    }
  }

  /** An operator in these iterations has kept the thread, so that no other could go on. */
  kept(loops: readonly string[], path: Path, ms: number): void {
    this.#kept += ms;
    const opens = this.#find(loops.map((loop, depth) => ({ loop, iteration: path[depth] ?? -1 })));
    for (const open of opens) open.since -= ms;
  }

  #find(path: IterationPath): Open[] {
    const opens: Open[] = [];
    for (const at of path) {
      const open = (opens.at(-1)?.inner ?? this.#outermost).get(keyOf(at));
      if (!open) break;
      opens.push(open);
    }
    return opens;
  }

  /** Opens those that are not open yet, since a resumed run may begin within an iteration. */
  #enter(path: IterationPath): Open[] {
    const opens = this.#find(path);
    for (const at of path.slice(opens.length)) {
      const numbers = numbersOf(path.slice(0, opens.length + 1));
      const open = new Open(
        { type: "iteration", loop: at.loop, path: numbers, state: "running", began: Date.now() },
        this.#clock.now() - this.#kept,
      );
      (opens.at(-1)?.inner ?? this.#outermost).set(keyOf(at), open);
      opens.push(open);
    }
    return opens;
  }

  #tookPlace(task: OpenTask, record: TaskRecord): void {
    const { state, step, cost, error, operator, attempt = 1 } = record;
    this.#sink(record);
    const opens = isOver(state) ? this.#find(task.iterations) : this.#enter(task.iterations);
    const kind = state === "running" && step !== undefined ? "calling" : state;
    for (const { tasks, record: own } of opens) {
      for (const each of telling) tasks[each][each === kind ? "add" : "delete"](task);
      if (state === "retrying") own.retries = (own.retries ?? 0) + 1;
      if (state === "reused") own.reused = (own.reused ?? 0) + 1;
      if (state === "done" && step !== undefined) own.made = (own.made ?? 0) + 1;
      if (cost) own.cost = (own.cost ?? 0) + cost;
    }
    const innermost = opens[task.iterations.length - 1]?.record;
    if (innermost && error !== undefined) innermost.error = { operator, reason: error, attempts: attempt };
    this.#give(opens);
  }

  /** Loop End may yet refuse the rows of one that a lane has finished. */
  #finish(path: IterationPath, skip: LoopFailure | undefined): void {
    const opens = this.#enter(path);
    const open = opens.at(-1)!;
    if (skip) {
      const { operator, message, attempts } = skip;
      open.record.error = { operator, reason: clipMessage(message), attempts };
    }
    if (skip || !isOver(open.record.state)) this.#end(open, skip ? "skipped" : "done");
    this.#give(opens.slice(0, -1));
  }

  #fail({ iterations, operator = "", reason, attempts }: RunError): void {
    for (const open of this.#enter(iterations).toReversed()) {
      open.record.error = { operator, reason: clipMessage(reason), attempts };
      this.#end(open, "failed");
    }
  }

  #endAll(state: "abandoned" | "parked"): void {
    for (const open of this.#outermost.values()) if (!isOver(open.record.state)) this.#end(open, state);
    this.#tasks.abandon();
  }

  #end(open: Open, state: IterationState): void {
    const { record } = open;
    Object.assign(record, { state, began: undefined, due: undefined });
    record.ms ??= Math.max(0, Math.round((this.#clock.now() - this.#kept - open.since) * 1000) / 1000);
    for (const inner of open.inner.values())
      if (!isOver(inner.record.state)) this.#end(inner, state === "parked" ? state : "abandoned");
    this.#tasks.abandon(telling.flatMap((kind) => [...open.tasks[kind]]));
    this.#give([open]);
  }

  #give(opens: readonly Open[]): void {
    for (const open of opens) {
      const { record, tasks, was } = open;
      if (!isOver(record.state)) {
        const kind = telling.find((each) => tasks[each].size > 0) ?? "calling";
        record.state = kind === "calling" ? "running" : kind;
        record.due = kind === "retrying" ? tasks.retrying.values().next().value?.record.due : undefined;
      }
      const text = JSON.stringify(record);
      if (text === open.given) continue;
      [open.given, open.was] = [text, record.state];
      this.#sink({ ...record, was });
    }
  }
}

function keyOf({ loop, iteration }: IterationPath[number]): string {
  return `${iteration} ${loop}`;
}

function pathOf({
  loop,
  iteration,
  outer = [],
}: IterationPath[number] & { outer?: IterationPath }): IterationPath {
  return [...outer, { loop, iteration }];
}
