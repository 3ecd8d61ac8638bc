// The two ends of a concurrent loop in the schedule that it belongs to. Loop Start waits at a gate for what a lane
// made of each iteration, and hands that on; Loop End takes it as in any other loop.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../actors/awaitable.ts";
import { stamp } from "../../actors/loop-envelope.ts";
import type { Advanced, Failure, LoopEndOperator, LoopStartOperator } from "../../actors/operator.ts";
import type { Wait } from "../../actors/schedule.ts";
import type { DocumentStore } from "../../actors/store.ts";
import { concurrencyOf } from "../workflow/concurrency.ts";
import { lookUp } from "../workflow/graph.ts";
import { listedIn, sideInputsOf } from "../workflow/loop-body.ts";
import { outputUris } from "../workflow/plan/uris.ts";
import { skippingLoopOf } from "../workflow/skipping.ts";
import type { Assembly } from "../run/assembly.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import type { Loop } from "../run/loops/loop.ts";
import { FailureElsewhere, type RunError } from "../run/run-error.ts";
import type { Ahead } from "./ahead.ts";
import type { Commits } from "./commits.ts";
import { LanePool } from "./lane-pool.ts";
import type { OpenLane } from "./lane.ts";
import { staysParked } from "./stays-parked.ts";

type Dependees = readonly (readonly RecordBatch[])[];

/** What the concurrent loops of one schedule share. */
export interface SharedByLoops {
  readonly assembly: Assembly;
  readonly open: OpenLane;
  readonly ahead: Ahead;
  readonly documents: DocumentStore;
  readonly commits: Commits | undefined;
  readonly paused: boolean;
  readonly stopped: boolean;
  positionOf(loop: string): number;
}

export class ConcurrentLoop implements LoopStartOperator, LoopEndOperator {
  pool: LanePool | undefined;
  /** The last output of each operator in the body that is listed in `outputs`. */
  readonly listed = new Map<string, readonly RecordBatch[]>();
  readonly #id: string;
  readonly #run: SharedByLoops;
  readonly #loop: Loop;
  #wake: (() => void) | undefined;
  /** Since Loop Start's wait last looked. */
  #changed = false;
  #isMarked = false;
  #trouble: { readonly error: unknown } | undefined;
  #skipped: RunError | undefined;

  constructor(id: string, run: SharedByLoops) {
    this.#id = id;
    this.#run = run;
    this.#loop = lookUp(run.assembly.loops, id);
  }

  enter(input: readonly RecordBatch[], outer: Iteration | undefined): Awaitable<Iteration | undefined> {
    return andThen(this.#watched(this.#loop.enter(input, outer)), (first) => {
      if (!first) this.#run.ahead.end();
      return first;
    });
  }

  gate(state: Iteration, dependees: Dependees): Awaitable<Wait | "park" | undefined> {
    if (this.#trouble) throw this.#trouble.error;
    const { pool } = this;
    if (!pool) {
      return andThen(this.#watched(this.#recallListed()), () => {
        if (this.#run.stopped) return "park";
        this.pool = this.#openPool(state, dependees);
        return this.gate(state, dependees);
      });
    }
    pool.want(state.iteration);
    if (pool.status === "running") return { reason: "lanes", until: this.#waitFor(pool, state) };
    return pool.status === "parked" ? "park" : undefined;
  }

  output(state: Iteration): Awaitable<readonly RecordBatch[]> {
    const pool = this.pool!;
    const { tally } = this.#run.assembly;
    this.#loop.begin(state);
    const isLast = pool.status === "failed" || state.iteration + 1 === this.#endOf(state);
    return andThen(isLast ? pool.close() : undefined, () => {
      const result = pool.take();
      tally.add(result.counts);
      for (const [inner, variables] of result.variables)
        tally.enterLoop(inner, { read: () => variables, release() {} });
      if (result.status === "failed") throw new FailureElsewhere(result.error);
      for (const [operator, batches] of result.listed) this.listed.set(operator, batches);
      this.#skipped = result.skipped;
      return result.rows;
    });
  }

  advance(state: Iteration, input: readonly RecordBatch[]): Awaitable<Advanced> {
    const { ahead, commits } = this.#run;
    const skipped = this.#skipped;
    let ended;
    try {
      ended = skipped
        ? this.skip(state, state.entry.parts!.rows(state.iteration), { cause: new FailureElsewhere(skipped) })
        : this.#loop.advance(state, input);
    } catch (error) {
      // The next run must not be handed again what Loop End has refused, nor others of its kind.
      void this.pool?.close();
      ahead.discard((result) => Boolean(result.skipped) === Boolean(skipped));
      throw error;
    }
    ahead.pass(state.iteration, commits !== undefined);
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
    this.#run.ahead.end();
    this.wake();
    await pool?.close();
  }

  wake(): void {
    this.#changed = true;
    this.#wake?.();
  }

  #openPool(first: Iteration, dependees: Dependees): LanePool {
    const { assembly, ahead, commits, open, paused } = this.#run;
    const { graph, clock, reporter } = assembly;
    const { loop, entry } = first;
    const sides = new Map(sideInputsOf(graph, loop).map((side, port) => [side, dependees[port] ?? []]));
    const skipsLeft = (entry.limits?.maxFailures ?? Infinity) - first.skipped;
    const span = { first: first.iteration, end: this.#endOf(first), skipsLeft };
    const outer = entry.outer && { outer: entry.outer.path() };
    const tell = (iteration: number, phase: "started" | "finished"): void => {
      if (reporter.events.observed)
        reporter.events.next({ type: "iterationRan", loop, iteration, phase, ...outer });
    };
    ahead.begin(first);
    this.#isMarked = false;
    return new LanePool({
      ...span,
      lanes: concurrencyOf(graph, loop),
      open: (number) => open({ loop, number, sides, outer: entry.outer, span }),
      parts: entry.parts!,
      ahead,
      clock,
      paused,
      failsInOrder: skippingLoopOf(graph, lookUp(graph.nodes, loop)) !== undefined,
      commitsEach: commits?.ofEachIteration ?? false,
      backlog: () => this.#loop.streams.backlog(),
      staysParked: (parked) => staysParked(parked, assembly.questions),
      onStarted: (iteration) => tell(iteration, "started"),
      onDone: (iteration, { rows, skipped }) => {
        tell(iteration, "finished");
        if (!skipped) this.#loop.finished(iteration, rows);
      },
      onChange: () => this.wake(),
    });
  }

  /** Meanwhile it commits what is finished behind the iteration that it waits for. */
  async #waitFor(pool: LanePool, state: Iteration): Promise<void> {
    const { ahead, commits } = this.#run;
    const reentry = state.iteration > 0 ? stamp(this.#id, state) : undefined;
    const checkpoint = { position: this.#run.positionOf(this.#id), reentry };
    while (this.pool === pool && !this.#run.stopped) {
      this.#changed = false;
      const owes = commits && !this.#run.paused && (ahead.hasNews || pool.uncommitted.size > 0);
      // An orderly stop commits the last checkpoint that the store was given, so that has to be one of this entry.
      if (owes && pool.status !== "ready" && (!this.#isMarked || commits.isDue(checkpoint.position))) {
        this.#isMarked = true;
        await commits.whileWaiting(checkpoint).catch((error: unknown) => (this.#trouble = { error }));
      }
      if (this.#trouble || pool.status !== "running") return;
      if (this.#changed) continue;
      const callOff = owes && ahead.hasNews ? commits.remind(() => this.wake()) : undefined;
      await new Promise<void>((wake) => (this.#wake = wake));
      callOff?.();
    }
  }

  /** Their documents hold what an earlier entry or an earlier run left, less what a skip has taken back. */
  #recallListed(): Awaitable<unknown> {
    const { assembly, documents } = this.#run;
    const reads = listedIn(assembly.graph, this.#id).map((id) =>
      andThen(documents.readWhole(outputUris(id).result), (batches) => this.listed.set(id, batches)),
    );
    return reads.some(isPending) ? Promise.all(reads.map(async (read) => read)) : undefined;
  }

  #endOf({ entry }: Iteration): number {
    return Math.min(entry.parts!.count, this.#loop.capOf(entry));
  }

  #watched<T>(work: Awaitable<T>): Awaitable<T> {
    if (isPending(work)) this.#run.assembly.watcher.awaited?.(work);
    return work;
  }
}
