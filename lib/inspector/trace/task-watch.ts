// Follows attempts, calls and waits. A row, a call or a question has one task open at a time.
import type { OfAttempt, RunEvent } from "../../run/events.ts";
import type { IterationPath } from "../../run/loops/iteration.ts";
import { RunError } from "../../run/run-error.ts";
import { numbersOf } from "./describe-event.ts";
import { clipError } from "./describe-value.ts";
import type { TaskRecord } from "./records.ts";
import type { Stopwatch } from "./stopwatch.ts";

/** For a failure's message, where it is one of many. */
export function clipMessage(message: string): string {
  return clipError(message, 300);
}

export interface OpenTask {
  readonly key: string;
  readonly iterations: IterationPath;
  readonly since: number;
  readonly record: TaskRecord;
}

type Facts = Pick<TaskRecord, "state" | "attempt" | "due" | "ms" | "cost" | "error">;

export class TaskWatch {
  readonly #clock: Pick<Stopwatch, "now">;
  readonly #give: (task: OpenTask, record: TaskRecord) => void;
  readonly #open = new Map<string, OpenTask>();
  #count = 0;

  constructor(clock: Pick<Stopwatch, "now">, give: (task: OpenTask, record: TaskRecord) => void) {
    this.#clock = clock;
    this.#give = give;
  }

  note(event: RunEvent): void {
    switch (event.type) {
      case "attemptStarted":
        return this.#begin(event, { state: "running", attempt: event.attempt });
      case "attemptEnded":
        // A call's attempt is closed by what follows, which knows its cost.
        return event.step === undefined
          ? this.#close(this.#open.get(keyOf(event)), endOf(event.error))
          : undefined;
      case "retrying": {
        const { attempt, delay, message } = event;
        this.#close(this.#open.get(keyOf(event)), {
          state: "failed",
          error: clipMessage(message),
        });
        return this.#begin(event, { state: "retrying", attempt, ms: delay, due: Date.now() + delay });
      }
      case "callEnded": {
        const { outcome, cost, error } = event;
        const task = this.#open.get(keyOf(event)) ?? this.#make(event, { state: "running" });
        const end = outcome === "made" || outcome === "failed" ? endOf(error) : { state: outcome };
        return this.#close(task, { ...end, cost: cost || undefined });
      }
      case "waiting": {
        const state = (["rate", "quota", "breakpoint"] as const).find((each) => each === event.reason);
        return state && this.#begin(event, { state });
      }
      case "asked":
        return this.#begin(event.question, { state: "answer" }, event.question.id);
      case "answered":
        return this.#close(this.#open.get(event.id), { state: "waited" });
      case "resumed":
        for (const task of this.#open.values())
          if (task.record.state === "breakpoint") this.#close(task, { state: "waited" });
    }
  }

  abandon(tasks: Iterable<OpenTask> = this.#open.values()): void {
    for (const task of tasks) this.#close(this.#open.get(task.key), { state: "abandoned" });
  }

  #begin(place: OfAttempt, facts: Facts, key = keyOf(place)): void {
    const before = this.#open.get(key);
    if (before?.record.state === facts.state && before.record.attempt === facts.attempt) return;
    const task = this.#make(place, facts, key);
    this.#open.set(key, task);
    // In this order, so that between two waits an iteration does not seem to run.
    this.#give(task, task.record);
    this.#close(before, { state: before?.record.state === "running" ? "abandoned" : "waited" });
  }

  #make(place: OfAttempt, facts: Facts, key = keyOf(place)): OpenTask {
    const { operator, iterations, row, step } = place;
    const id = ++this.#count;
    const record: TaskRecord = {
      type: "task",
      id,
      operator,
      path: numbersOf(iterations),
      row,
      step,
      ...facts,
    };
    return { key, iterations, since: this.#clock.now(), record };
  }

  #close(task: OpenTask | undefined, facts: Facts): void {
    if (!task) return;
    if (this.#open.get(task.key) === task) this.#open.delete(task.key);
    const ms = Math.round((this.#clock.now() - task.since) * 1000) / 1000;
    this.#give(task, { ...task.record, due: undefined, ms, ...facts });
  }
}

function keyOf({ operator, iterations, row, call }: OfAttempt): string {
  return JSON.stringify([operator, numbersOf(iterations), row, call]);
}

function endOf(error: Error | undefined): Facts {
  if (!error) return { state: "done" };
  return {
    state: "failed",
    error: clipMessage(error instanceof RunError ? error.reason : error.message),
  };
}
