// The two ends of a concurrent loop in the schedule that it belongs to. Loop Start waits at a gate for what a lane
// made of each iteration, and hands that on; Loop End takes it as in any other loop.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../actors/awaitable.ts";
import { stamp } from "../../actors/loop-envelope.ts";
import type { Advanced, Failure, LoopEndOperator, LoopStartOperator } from "../../actors/operator.ts";
import type { Wait } from "../../actors/schedule.ts";
import type { Checkpoint, DocumentStore } from "../../actors/store.ts";
import { concurrencyOf } from "../workflow/concurrency.ts";
import { lookUp } from "../workflow/graph.ts";
import { listedIn, sideInputsOf } from "../workflow/loop-body.ts";
import { outputUris } from "../workflow/plan/uris.ts";
import { skips } from "../workflow/skipping.ts";
import type { Assembly } from "../run/assembly.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import { type Loop, loopFailureOf } from "../run/loops/loop.ts";
import { FailureElsewhere, type RunError } from "../run/run-error.ts";
import type { Ahead } from "./ahead.ts";
import type { Aheads } from "./aheads.ts";
import { type Commits, EntryCommits } from "./commits.ts";
import { LanePool } from "./lane-pool.ts";
import type { OpenLanes } from "./lane.ts";
import { seededOutside } from "./watch-shared.ts";

type Dependees = readonly (readonly RecordBatch[])[];

/** What the concurrent loops of one schedule share. */
export interface SharedByLoops {
  readonly assembly: Assembly;
  readonly open: OpenLanes;
  readonly ahead: Aheads;
  readonly documents: DocumentStore;
  readonly commits: Commits | undefined;
  readonly paused: boolean;
  readonly cancelled: AbortSignal | undefined;
  readonly room: number;
  readonly isDurable: boolean;
  positionOf(loop: string): number;
}

export class ConcurrentLoop implements LoopStartOperator, LoopEndOperator {
  pool: LanePool | undefined;
  /** The last output of each operator in the body that is listed in `outputs`. */
  readonly listed = new Map<string, readonly RecordBatch[]>();
  readonly #id: string;
  readonly #run: SharedByLoops;
  readonly #loop: Loop;
  readonly #skips: boolean;
  /** The Loop Ends inside its body. */
  readonly #innerEnds: readonly string[];
  /** The iteration that Loop Start waits for. */
  #wanted: Iteration | undefined;
  #skipped: RunError | undefined;

  constructor(id: string, run: SharedByLoops) {
    this.#id = id;
    this.#run = run;
    this.#loop = lookUp(run.assembly.loops, id);
    const { graph } = run.assembly;
    this.#skips = skips(graph, id);
    this.#innerEnds = [...graph.ends].flatMap(([start, end]) =>
      start !== id && lookUp(graph.nests, start).includes(id) ? end : [],
    );
  }

  get #ahead(): Ahead {
    return this.#run.ahead.of(this.#id);
  }

  enter(input: readonly RecordBatch[], outer: Iteration | undefined): Awaitable<Iteration | undefined> {
    // It has parked in its first iteration.
    if (this.pool) return this.#wanted;
    return andThen(this.#watched(this.#loop.enter(input, outer)), (first) => {
      if (!first) this.#ahead.end();
      return first;
    });
  }

  /** A promise while a reader lags, of this loop or of one inside it. */
  readonly backlog = (): Promise<void> | undefined => {
    let backlog = this.#loop.streams.backlog();
    for (const end of this.#innerEnds) backlog ??= this.#run.assembly.streams.of(end).backlog();
    return backlog;
  };

  gate(state: Iteration, dependees: Dependees): Wait | "park" | undefined {
    this.#wanted = state;
    return (this.pool ??= this.#openPool(state, dependees)).want(state.iteration);
  }

  output(state: Iteration): readonly RecordBatch[] {
    const { tally, streams } = this.#run.assembly;
    this.#loop.begin(state);
    const result = this.pool!.take();
    tally.add(result.counts);
    for (const [inner, variables] of result.variables)
      tally.enterLoop(inner, { read: () => variables, release() {} });
    for (const { loopEnd, iteration, rows, outer } of result.streamed ?? [])
      streams.of(loopEnd).ended(iteration, () => rows, outer);
    if (result.status === "failed") throw new FailureElsewhere(result.error);
    this.#skipped = result.skipped ?? (this.#skips ? this.#loop.refusal(state, result.rows) : undefined);
    if (this.#skipped) return [];
    for (const [operator, batches] of result.listed) this.listed.set(operator, batches);
    return result.rows;
  }

  advance(state: Iteration, input: readonly RecordBatch[]): Awaitable<Advanced> {
    const skipped = this.#skipped;
    let ended;
    try {
      ended = skipped
        ? this.skip(state, state.entry.parts!.rows(state.iteration), { cause: new FailureElsewhere(skipped) })
        : this.#loop.advance(state, input);
    } catch (error) {
      // The next run must not be handed again what Loop End has refused, nor the skips that were too many.
      void this.pool?.leave();
      this.#ahead.discard(
        (result, iteration) => iteration === state.iteration || result.skipped !== undefined,
      );
      throw error;
    }
    this.#ahead.pass(state.iteration, this.#run.commits !== undefined);
    return andThen(ended, (advanced) => {
      if (!advanced.next) void this.leave();
      return advanced;
    });
  }

  skip(state: Iteration, given: readonly RecordBatch[], failure: Failure): Awaitable<Advanced> {
    return this.#loop.skip(state, given, failure);
  }

  /** The entry is over, or a loop around it has skipped it. */
  async leave(): Promise<void> {
    const { pool } = this;
    this.pool = undefined;
    this.#ahead.end();
    this.#run.commits?.entries.delete(this.#run.positionOf(this.#id));
    await pool?.leave();
  }

  #openPool(first: Iteration, dependees: Dependees): LanePool {
    const { assembly, open, paused, cancelled, isDurable } = this.#run;
    const { graph, clock, questions, reporter, streams } = assembly;
    const { loop, entry } = first;
    const sides = new Map(sideInputsOf(graph, loop).map((side, port) => [side, dependees[port] ?? []]));
    const skipsLeft = (entry.limits?.maxFailures ?? Infinity) - first.skipped;
    const end = Math.min(entry.parts!.count, this.#loop.capOf(entry));
    const span = { first: first.iteration, end, skipsLeft };
    const lanes = Math.min(concurrencyOf(graph, loop), this.#run.room, end - span.first);
    const room = Math.floor(this.#run.room / lanes);
    for (const inner of this.#innerEnds) streams.of(inner).enterLanes();
    const setup = {
      streamed: this.#innerEnds.filter((inner) => streams.of(inner).isRead),
      loop,
      sides,
      outer: entry.outer,
      span,
      seeded: seededOutside(assembly, loop),
      room,
      isDurable,
    };
    const outer = entry.outer && { outer: entry.outer.path() };
    const tell = (iteration: number, phase: "started" | "finished", error?: RunError): void => {
      if (!reporter.events.observed) return;
      const skipped = error && { skipped: loopFailureOf(loop, iteration, error) };
      reporter.events.next({
        type: "iterationRan",
        loop,
        iteration,
        phase,
        total: end,
        ...skipped,
        ...outer,
      });
    };
    this.#ahead.begin(first);
    for (const [iteration, { result }] of this.#ahead.waiting)
      if (result.status === "done") this.#loop.progress.finish(iteration, result.skipped !== undefined);
    return new LanePool({
      ...span,
      lanes,
      open: async () => andThen(this.#watched(this.#recallListed()), () => open(setup)),
      parts: entry.parts!,
      ahead: this.#ahead,
      clock,
      questions,
      commits: this.#entryCommits(),
      paused,
      cancelled,
      backlog: this.backlog,
      onStarted: (iteration) => tell(iteration, "started"),
      onDone: (iteration, { rows, skipped }) => {
        tell(iteration, "finished", skipped);
        this.#loop.finished(iteration, skipped ? undefined : rows);
      },
    });
  }

  #entryCommits(): EntryCommits | undefined {
    const { commits } = this.#run;
    if (!commits) return undefined;
    const position = this.#run.positionOf(this.#id);
    const checkpoint = (): Checkpoint => {
      const reentry = this.#wanted!.iteration > 0 ? stamp(this.#id, this.#wanted!) : undefined;
      return this.#run.assembly.actors!.checkpointAt({ position, reentry });
    };
    const entry = new EntryCommits(commits, this.#ahead, checkpoint, () => this.pool?.moved());
    commits.entries.set(position, entry);
    return entry;
  }

  /** Their documents hold what an earlier entry or an earlier run left, less what a skip has taken back. */
  #recallListed(): Awaitable<unknown> {
    const { assembly, documents } = this.#run;
    const reads = listedIn(assembly.graph, this.#id).map((id) =>
      andThen(documents.readWhole(outputUris(id).result), (batches) => this.listed.set(id, batches)),
    );
    return reads.some(isPending) ? Promise.all(reads.map(async (read) => read)) : undefined;
  }

  #watched<T>(work: Awaitable<T>): Awaitable<T> {
    if (isPending(work)) this.#run.assembly.watcher.awaited?.(work);
    return work;
  }
}
