// A lane on this thread: a second set of actors that runs the loop's own regions, and goes back to the
// sign for each job it is given.
import type { RecordBatch } from "apache-arrow";
import type { Role } from "../../../actors/schedule.ts";
import type { Actors } from "../../../actors/start-actors.ts";
import { type Entry, Iteration } from "../loops/iteration.ts";
import { outputUris } from "../../workflow/plan/uris.ts";
import { FailureElsewhere, runErrorFrom } from "../run-error.ts";
import type { Assembly } from "../assembly.ts";
import { MemoryDocuments } from "../storage/memory-documents.ts";
import { ColumnMatcher } from "../../tables/column-matcher.ts";
import { tableOf } from "../../tables/table-of.ts";
import { isLoopEnd, lookUp } from "../../workflow/graph.ts";
import { outlineLane } from "./outline-lane.ts";
import type { Done, Job, Lane, LaneSetup } from "./lane.ts";
import { listedIn } from "../../workflow/loop-body.ts";
import { concurrentRegion } from "./concurrent-region.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { Failure } from "../../../actors/operator.ts";

export class LocalLane implements Lane {
  readonly #assembly: Assembly;
  readonly #setup: LaneSetup;
  readonly #prefix: string;
  readonly #entry: Entry;
  readonly #documents = new MemoryDocuments();
  #actors: Actors | undefined;
  #stopped: Promise<void> | undefined;
  #current: { job: Job; resolve(done: Done): void; reject(error: unknown): void } | undefined;
  /** Set while Loop End waits to hear whether there is another job. */
  #answer: ((job: Job | undefined) => void) | undefined;

  constructor(assembly: Assembly, setup: LaneSetup, prefix = "") {
    const { loop, outer, number } = setup;
    const table = tableOf([]);
    const namespace = assembly.hosts.get("javascript").createNamespace(table, []);
    this.#assembly = assembly.forLane();
    this.#setup = setup;
    this.#prefix = `${prefix}lane:${loop}#${number + 1}/`;
    this.#entry = { loop, table, namespace, outer, parts: undefined, columns: new ColumnMatcher("merge") };
    for (const [id, batches] of setup.sides) {
      this.#documents.create(outputUris(id).result);
      for (const batch of batches) this.#documents.append(outputUris(id).result, batch);
    }
  }

  run(job: Job): Promise<Done> {
    return new Promise((resolve, reject) => {
      this.#current = { job, resolve, reject };
      if (this.#actors) this.#answer?.(job);
      else this.#start(job);
    });
  }

  async close(): Promise<void> {
    if (this.#current) this.#actors?.tell({ type: "cancel" });
    else this.#answer?.(undefined);
    await this.#stopped;
  }

  #start(first: Job): void {
    const assembly = this.#assembly;
    const { graph, tally, lifetime, watcher } = assembly;
    const { loop } = this.#setup;
    const prefix = this.#prefix;
    const start = { enter: () => this.#iterationOf(first), output: () => this.#current?.job.rows ?? [] };
    const end = {
      skip(_: unknown, __: unknown, failure: Failure): never {
        throw fatal(new FailureElsewhere(runErrorFrom(failure)));
      },
      advance: (state: Iteration, rows: readonly RecordBatch[]) => this.#advance(state, rows),
    };
    const roles = new Map<string, Role>([
      [loop, { kind: "loopStart", operator: start }],
      [lookUp(graph.ends, loop), { kind: "loopEnd", operator: end }],
    ]);
    const openLane = (setup: LaneSetup): Lane => new LocalLane(this.#assembly, setup, prefix);
    const outline = outlineLane(this.#assembly, loop);
    const schedule = assembly.schedule(outline, concurrentRegion(assembly, openLane), roles);
    watcher.scheduled?.(schedule, prefix);
    this.#actors = assembly.start(schedule, this.#documents, { prefix });
    this.#stopped = this.#actors.outcome.then(async (outcome) => {
      const failure = outcome.status === "failed" ? outcome.failure : { cause: "the lane was closed" };
      // With no job to fail, the next one must: the lane can have failed on its way back to the sign.
      this.#answer = () => this.#current?.reject(runErrorFrom(failure));
      this.#answer(undefined);
      tally.clear();
      await lifetime.end();
    });
  }

  #iterationOf({ iteration, variables }: Job): Iteration {
    this.#entry.namespace.assign(variables);
    return new Iteration(this.#entry, iteration);
  }

  async #advance(
    state: Iteration,
    rows: readonly RecordBatch[],
  ): Promise<{ rows: []; next: Iteration | undefined }> {
    const [changed] = state.changes;
    if (changed) {
      const [operator, name] = [changed[1].by.at(-1), changed[0]].map((text) => JSON.stringify(text));
      throw new Error(
        `${operator} changed the variable ${name}, but "concurrency" needs independent iterations`,
      );
    }
    const done = await this.#collect(rows);
    const job = await new Promise<Job | undefined>((answer) => {
      this.#answer ??= answer;
      this.#current?.resolve(done);
      this.#current = undefined;
    });
    this.#answer = undefined;
    return { rows: [], next: job && this.#iterationOf(job) };
  }

  /** Takes what this iteration left, so that the next begins with nothing. */
  async #collect(rows: readonly RecordBatch[]): Promise<Done> {
    const { graph, tally, watcher } = this.#assembly;
    const { loop } = this.#setup;
    const ran = (id: string): boolean =>
      id === loop ||
      isLoopEnd(lookUp(graph.nodes, id)) ||
      (graph.ends.has(id) ? tally.iterations : tally.runs).has(id);
    const listed = listedIn(graph, loop).filter(ran);
    const variables = tally.variables();
    watcher.awaited?.(variables);
    const done = {
      rows,
      listed: new Map(listed.map((id) => [id, this.#documents.read(outputUris(id).result)])),
      counts: { runs: new Map(tally.runs), iterations: new Map(tally.iterations) },
      variables: await variables,
    };
    tally.clear();
    return done;
  }
}
