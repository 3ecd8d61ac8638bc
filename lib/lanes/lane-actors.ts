// A second set of actors that runs a loop's own regions, and goes back to Loop Start for each job that it is given.
import type { RecordBatch } from "apache-arrow";
import { andThen } from "../../actors/awaitable.ts";
import { isFatal } from "../../actors/fatal.ts";
import type { Advanced, LoopEndOperator, LoopStartOperator } from "../../actors/operator.ts";
import type { Role, Schedule } from "../../actors/schedule.ts";
import type { Actors, Outcome } from "../../actors/start-actors.ts";
import { ColumnMatcher } from "../tables/column-matcher.ts";
import { tableOf } from "../tables/table-of.ts";
import { lookUp } from "../workflow/graph.ts";
import { skippingLoopOf } from "../workflow/skipping.ts";
import type { Assembly } from "../run/assembly.ts";
import { type Entry, Iteration } from "../run/loops/iteration.ts";
import type { Question } from "../run/questions/question.ts";
import type { Asker } from "../run/questions/questions.ts";
import { type RunError, runErrorFrom } from "../run/run-error.ts";
import { LaneDocuments } from "./lane-documents.ts";
import type { Counted, Job, Lane, LaneResult, LaneSetup } from "./lane.ts";
import { Lanes } from "./lanes.ts";
import { outlineLane } from "./outline-lane.ts";
import { type LaneState, park, unpark } from "./park.ts";

export class LaneActors implements LaneState {
  readonly assembly: Assembly;
  readonly documents: LaneDocuments;
  readonly schedule: Schedule;
  readonly lanes: Lanes;
  readonly entry: Entry;
  readonly unanswered: Question[] = [];
  /** Its last iteration has parked or failed. */
  isOver = false;
  readonly #prefix: string;
  #actors: Actors | undefined;
  #stopped: Promise<void> | undefined;
  #current: { job: Job; resolve(result: LaneResult): void; reject(error: unknown): void } | undefined;
  /** Set while Loop End waits to hear whether there is another job. */
  #answer: ((job: Job | undefined) => void) | undefined;
  #pause: { readonly settled: Promise<void>; settle(): void } | undefined;
  #closed = false;

  constructor(
    around: Assembly,
    setup: LaneSetup,
    prefix: string,
    open: (own: Assembly, inner: LaneSetup) => Lane,
  ) {
    const { loop, outer, sides } = setup;
    const ask: Asker["ask"] = (question) =>
      andThen(around.questions.ask(question), (answer) => {
        if (answer === "park") this.unanswered.push(question);
        return answer;
      });
    const assembly = (this.assembly = around.forLane({ questions: { ask } }));
    const { graph, hosts } = assembly;
    const table = tableOf([]);
    const namespace = hosts.get("javascript").createNamespace(table, []);
    const start: LoopStartOperator = {
      enter: () => this.#iterationOf(this.#current!.job),
      output: () => this.#current?.job.rows ?? [],
    };
    const end: LoopEndOperator = {
      advance: (state: Iteration, rows) => this.#finish(requireUnchanged(state, rows), undefined),
      skip: (_state, _given, failure) => this.#finish([], runErrorFrom(failure)),
    };
    const roles = new Map<string, Role>([
      [loop, { kind: "loopStart", operator: start }],
      [lookUp(graph.ends, loop), { kind: "loopEnd", operator: end }],
    ]);
    this.#prefix = prefix;
    this.entry = { loop, table, namespace, outer, parts: undefined, columns: new ColumnMatcher("merge") };
    this.documents = new LaneDocuments(graph, loop, sides);
    this.lanes = new Lanes(assembly, (inner) => open(assembly, inner));
    this.schedule = assembly.schedule(outlineLane(assembly, loop), this.lanes.region, roles);
  }

  /** Only the first job may be one that was parked. */
  run(job: Job): Promise<LaneResult> {
    return new Promise((resolve, reject) => {
      this.#current = { job, resolve, reject };
      this.unanswered.length = 0;
      if (!job.from) this.documents.forgetListed();
      if (this.#stopped) this.#answer?.(job);
      else this.#stopped = this.#play(job);
    });
  }

  async pause(): Promise<void> {
    if (!this.#current) return;
    if (!this.#pause) {
      let settle!: () => void;
      this.#pause = { settled: new Promise((resolve) => (settle = resolve)), settle };
      this.#actors?.tell({ type: "pause" });
    }
    await this.#pause.settled;
  }

  resume(): void {
    if (!this.#pause) return;
    this.#pause.settle();
    this.#pause = undefined;
    this.#actors?.tell({ type: "resume" });
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.#current || this.#pause) this.#actors?.tell({ type: "cancel" });
    else this.#answer?.(undefined);
    await this.#stopped;
  }

  async #play(first: Job): Promise<void> {
    const { assembly, lanes } = this;
    let settle: () => void;
    try {
      const outcome = await this.#start(first);
      await lanes.stop();
      const result = await this.#watched(this.#resultOf(outcome));
      this.isOver = true;
      settle = () => this.#current?.resolve(result);
    } catch (error) {
      // With no job to fail, the next one must: the lane can have failed on its way back to Loop Start.
      settle = this.#answer = () => this.#current?.reject(error);
    }
    assembly.tally.clear();
    await assembly.lifetime.end();
    settle();
    this.#pause?.settle();
    this.#current = undefined;
  }

  async #start(first: Job): Promise<Outcome> {
    const { assembly, documents, schedule, lanes } = this;
    const prefix = this.#prefix;
    this.entry.namespace.assign(first.variables);
    const from = first.from && (await this.#watched(unpark(first.from, this)));
    if (this.#closed) return { status: "cancelled" };
    lanes.attach({ documents, from }, schedule);
    assembly.watcher.scheduled?.(schedule, prefix);
    this.#actors = assembly.start(schedule, documents, {
      prefix,
      from,
      first: this.#pause && { type: "pause" },
      onPausing: lanes.pause,
      onResuming: lanes.resume,
      onPaused: () => this.#pause?.settle(),
    });
    return this.#actors.outcome;
  }

  async #resultOf(outcome: Outcome): Promise<LaneResult> {
    if (outcome.status === "waiting") return park(this, outcome.checkpoint);
    if (outcome.status !== "failed") throw new Error("the lane was closed");
    const error = runErrorFrom(outcome.failure);
    const { graph } = this.assembly;
    const maySkip = skippingLoopOf(graph, lookUp(graph.nodes, this.entry.loop)) !== undefined;
    if (!maySkip || isFatal(error) || !this.#current) throw error;
    return { status: "failed", error, ...(await this.#takeCounted()) };
  }

  #iterationOf({ iteration, variables }: Job): Iteration {
    this.entry.namespace.assign(variables);
    return new Iteration(this.entry, iteration);
  }

  async #finish(rows: readonly RecordBatch[], skipped: RunError | undefined): Promise<Advanced> {
    const listed = skipped ? new Map() : this.documents.listed();
    const counted = await this.#watched(this.#takeCounted());
    const job = await new Promise<Job | undefined>((answer) => {
      this.#answer ??= answer;
      this.#current?.resolve({ status: "done", rows, listed, skipped, ...counted });
      this.#current = undefined;
      this.#pause?.settle();
    });
    this.#answer = undefined;
    return { rows: [], next: job && this.#iterationOf(job) };
  }

  /** Takes what this iteration left, so that the next begins with nothing. */
  async #takeCounted(): Promise<Counted> {
    const { tally } = this.assembly;
    const variables = await tally.variables();
    const counts = {
      runs: new Map(tally.runs),
      iterations: new Map(tally.iterations),
      failures: new Map(tally.failures),
    };
    tally.clear();
    return { counts, variables };
  }

  #watched<T>(work: Promise<T>): Promise<T> {
    this.assembly.watcher.awaited?.(work);
    return work;
  }
}

function requireUnchanged(
  { changes: [changed] }: Iteration,
  rows: readonly RecordBatch[],
): readonly RecordBatch[] {
  if (!changed) return rows;
  const [operator, name] = [changed[1].by.at(-1), changed[0]].map((text) => JSON.stringify(text));
  throw new Error(`${operator} changed the variable ${name}, but "concurrency" needs independent iterations`);
}
