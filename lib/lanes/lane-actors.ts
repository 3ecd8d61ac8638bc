// A second set of actors that runs a loop's own regions, and goes back to Loop Start for each iteration that it is given.
import type { RecordBatch } from "apache-arrow";
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import { isFatal } from "../../actors/fatal.ts";
import type { Advanced, LoopEndOperator, LoopStartOperator } from "../../actors/operator.ts";
import type { Role, Schedule } from "../../actors/schedule.ts";
import type { Actors, Outcome } from "../../actors/start-actors.ts";
import type { Checkpoint } from "../../actors/store.ts";
import { saveForShow } from "../snippets/javascript/saved-variables.ts";
import { ColumnMatcher } from "../tables/column-matcher.ts";
import { tableOf } from "../tables/table-of.ts";
import { lookUp } from "../workflow/graph.ts";
import { skippingLoopOf } from "../workflow/skipping.ts";
import type { Assembly } from "../run/assembly.ts";
import { type Entry, Iteration } from "../run/loops/iteration.ts";
import type { Handover } from "../run/loops/loop.ts";
import type { Asking } from "../run/questions/asking.ts";
import { type RunError, runErrorFrom } from "../run/run-error.ts";
import { type Relayed, Streams } from "../run/streams.ts";
import { Tally } from "../run/tally.ts";
import { ConcurrentLoops } from "./concurrent-loops.ts";
import { LaneDocuments } from "./lane-documents.ts";
import type { Counted, LaneInput, LaneResult, Lanes, LanesSetup, Parked } from "./lane.ts";
import { notingAsker } from "./open-questions.ts";
import { outlineLane } from "./outline-lane.ts";
import { mapValues } from "./packed-result.ts";
import { type LaneState, restoreLane, saveLane } from "./park.ts";

interface Current {
  readonly input: LaneInput;
  resolve(result: LaneResult): void;
  reject(error: unknown): void;
}

/** An iteration that is parked in memory. */
interface Held extends LaneState {
  readonly loops: ReadonlyMap<string, Handover>;
}

const NONE = new Map<never, never>();

export class LaneActors {
  /** Its last iteration has parked or failed. */
  isOver = false;
  readonly #assembly: Assembly;
  readonly #schedule: Schedule;
  /** Its own concurrent loops. */
  readonly #inner: ConcurrentLoops;
  readonly #prefix: string;
  /** The questions that its iteration has parked on. */
  readonly #unanswered = new Map<string, Asking>();
  #streamed: Relayed[] = [];
  #entry: Entry;
  #documents: LaneDocuments;
  #actors: Actors | undefined;
  #stopped: Promise<void> | undefined;
  #current: Current | undefined;
  /** Set while Loop End waits to hear whether there is another iteration. */
  #goOn: ((input: LaneInput | undefined) => void) | undefined;
  #pause: { readonly settled: Promise<void>; settle(): void } | undefined;
  #closed = false;

  constructor(
    around: Assembly,
    setup: LanesSetup,
    prefix: string,
    open: (own: Assembly, inner: LanesSetup) => Promise<Lanes>,
  ) {
    const { loop, outer, sides } = setup;
    const questions = notingAsker(around.questions, this.#unanswered);
    const streams = new Streams();
    streams.relay(setup.streamed, (relayed, isInOrder) => {
      if (isInOrder) this.#streamed.push(relayed);
      around.streams.of(relayed.loopEnd).finished(relayed.iteration, () => relayed.rows, relayed.outer);
    });
    const assembly = (this.#assembly = around.forLane({ questions, streams }));
    const { graph, hosts } = assembly;
    const table = tableOf([]);
    const namespace = hosts.get("javascript").createNamespace(table, []);
    const start: LoopStartOperator = {
      enter: () => this.#iterationOf(this.#current!.input),
      output: () => this.#current?.input.rows ?? [],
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
    this.#entry = { loop, table, namespace, outer, parts: undefined, columns: new ColumnMatcher("merge") };
    this.#documents = new LaneDocuments(graph, loop, sides);
    this.#inner = new ConcurrentLoops(assembly, (inner) => open(assembly, inner), setup);
    this.#schedule = assembly.schedule(outlineLane(assembly, loop), this.#inner.region, roles);
  }

  /** The one that it is at work on. */
  get iteration(): number | undefined {
    return this.#current?.input.iteration;
  }

  /** One at a time. Only the first may be one that was parked. */
  run(input: LaneInput): Promise<LaneResult> {
    return new Promise((resolve, reject) => {
      this.#current = { input, resolve, reject };
      this.#unanswered.clear();
      if (!input.from) this.#documents.forgetListed();
      if (this.#stopped) this.#goOn?.(input);
      else this.#stopped = this.#play(input);
    });
  }

  async pause(): Promise<void> {
    if (!this.#current) return this.#closed ? this.close() : undefined;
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
    else this.#goOn?.(undefined);
    await this.#stopped;
  }

  async #play(first: LaneInput): Promise<void> {
    const { tally, lifetime } = this.#assembly;
    let settle: () => void;
    try {
      const outcome = await this.#start(first);
      await this.#inner.stop();
      const result = await this.#watched(this.#resultOf(outcome));
      this.isOver = true;
      settle = () => this.#current?.resolve(result);
    } catch (error) {
      // With no iteration to fail, the next one must: the lane can have failed on its way back to Loop Start.
      settle = this.#goOn = () => this.#current?.reject(error);
    }
    tally.clear();
    await lifetime.end();
    settle();
    this.#pause?.settle();
    this.#current = undefined;
  }

  async #start(first: LaneInput): Promise<Outcome> {
    const [assembly, schedule, inner, prefix] = [this.#assembly, this.#schedule, this.#inner, this.#prefix];
    this.#entry.namespace.assign(first.variables);
    const from = first.from && (await this.#watched(this.#unpark(first.from)));
    if (this.#closed) return { status: "cancelled" };
    inner.attach({ documents: this.#documents, from }, schedule);
    assembly.watcher.scheduled?.(schedule, prefix, new Iteration(this.#entry, first.iteration));
    this.#actors = assembly.start(schedule, this.#documents, {
      prefix,
      from,
      first: this.#pause && { type: "pause" },
      onPausing: inner.pause,
      onResuming: inner.resume,
      onPaused: () => this.#pause?.settle(),
    });
    return this.#actors.outcome;
  }

  async #resultOf(outcome: Outcome): Promise<LaneResult> {
    if (outcome.status === "waiting") return this.#park(outcome.checkpoint);
    if (outcome.status !== "failed") throw new Error("the lane was closed");
    const error = runErrorFrom(outcome.failure);
    const { graph } = this.#assembly;
    const maySkip = skippingLoopOf(graph, lookUp(graph.nodes, this.#entry.loop)) !== undefined;
    if (!maySkip || isFatal(error) || !this.#current) throw error;
    return { status: "failed", error, ...(await this.#takeCounted()) };
  }

  async #park(checkpoint: Checkpoint): Promise<Parked> {
    const { loops, tally, hosts } = this.#assembly;
    const { ahead, isDurable } = this.#inner;
    const questions = saveForShow({
      all: this.#inner.stillOpen(this.#unanswered.values(), this.#entry.loop),
    });
    const state: LaneState = {
      entry: this.#entry,
      documents: this.#documents,
      ahead,
      tally,
      streamed: this.#streamed,
      checkpoint,
    };
    if (isDurable)
      return { status: "parked", questions, saved: await saveLane(state, this.#schedule, hosts.secrets) };
    const held: Held = {
      ...state,
      tally: moveTally(tally, new Tally()),
      loops: mapValues(loops, (loop) => loop.handOver()),
    };
    return { status: "parked", questions, held };
  }

  async #unpark(parked: Parked): Promise<Checkpoint> {
    const held = parked.held as Held | undefined;
    const own = {
      entry: this.#entry,
      documents: this.#documents,
      ahead: this.#inner.ahead,
      streamed: this.#streamed,
    };
    if (!held) return restoreLane(parked.saved!, this.#assembly, own);
    this.#streamed = held.streamed;
    this.#entry = held.entry;
    this.#documents = held.documents;
    this.#inner.ahead = held.ahead;
    moveTally(held.tally, this.#assembly.tally);
    for (const [loop, handover] of held.loops) lookUp(this.#assembly.loops, loop).takeOver(handover);
    return held.checkpoint;
  }

  #iterationOf({ iteration, variables }: LaneInput): Iteration {
    this.#entry.namespace.assign(variables);
    return new Iteration(this.#entry, iteration);
  }

  #finish(rows: readonly RecordBatch[], skipped: RunError | undefined): Awaitable<Advanced> {
    const listed = skipped ? NONE : this.#documents.listed();
    const handIn = ({ counts, variables, streamed }: Counted): Promise<Advanced> =>
      new Promise((advance) => {
        this.#goOn ??= (input) => {
          this.#goOn = undefined;
          advance({ rows: [], next: input && this.#iterationOf(input) });
        };
        this.#current?.resolve({ status: "done", rows, listed, skipped, counts, variables, streamed });
        this.#current = undefined;
        this.#pause?.settle();
      });
    return andThen(this.#takeCounted(), handIn);
  }

  /** Takes what this iteration left, so that the next begins with nothing. */
  #takeCounted(): Awaitable<Counted> {
    const { tally } = this.#assembly;
    return andThen(tally.namespaces.size > 0 ? this.#watched(tally.variables()) : NONE, (variables) => {
      const { runs, iterations, failures } = tally;
      const counts = { runs: copyOf(runs), iterations: copyOf(iterations), failures: copyOf(failures) };
      tally.clear();
      return {
        counts,
        variables,
        streamed: this.#streamed.length > 0 ? this.#streamed.splice(0) : undefined,
      };
    });
  }

  #watched<T>(work: Promise<T>): Promise<T> {
    this.#assembly.watcher.awaited?.(work);
    return work;
  }
}

function copyOf<T>(map: ReadonlyMap<string, T>): ReadonlyMap<string, T> {
  return map.size > 0 ? new Map(map) : NONE;
}

/** The inner loops' variables go with it, and are not released. */
function moveTally(from: Tally, to: Tally): Tally {
  to.add(from);
  for (const [loop, namespace] of from.namespaces) to.enterLoop(loop, namespace);
  from.namespaces.clear();
  return to;
}

function requireUnchanged(
  { changes: [changed] }: Iteration,
  rows: readonly RecordBatch[],
): readonly RecordBatch[] {
  if (!changed) return rows;
  const [operator, name] = [changed[1].by.at(-1), changed[0]].map((text) => JSON.stringify(text));
  throw new Error(`${operator} changed the variable ${name}, but "concurrency" needs independent iterations`);
}
