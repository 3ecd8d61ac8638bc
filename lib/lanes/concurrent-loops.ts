// The concurrent loops of one schedule, as its run or its lane sees them.
import type { RecordBatch } from "apache-arrow";
import type { Schedule } from "../../actors/schedule.ts";
import type { Committer, DocumentStore } from "../../actors/store.ts";
import { concurrencyOf } from "../workflow/concurrency.ts";
import { lookUp } from "../workflow/graph.ts";
import type { Assembly, ConcurrentRegion } from "../run/assembly.ts";
import type { IterationPath } from "../run/loops/iteration.ts";
import type { Question } from "../run/questions/question.ts";
import type { OpenStore } from "../run/storage/store.ts";
import { Aheads } from "./aheads.ts";
import { Commits } from "./commits.ts";
import { ConcurrentLoop, type SharedByLoops } from "./concurrent-loop.ts";
import { concurrentRegion } from "./concurrent-region.ts";
import { MOST_LANES, type OpenLanes } from "./lane.ts";
import { questionsOf } from "./open-questions.ts";

export interface FinishedAhead {
  readonly loop: string;
  readonly iteration: number;
  /** What reached Loop End. */
  readonly rows: readonly RecordBatch[];
}

export class ConcurrentLoops implements SharedByLoops {
  ahead = new Aheads();
  documents!: DocumentStore;
  commits: Commits | undefined;
  paused = false;
  readonly cancelled: AbortSignal | undefined;
  readonly room: number;
  isDurable: boolean;
  readonly #loops = new Map<string, ConcurrentLoop>();
  readonly #positions = new Map<string, number>();

  /** A run gives its signal, and a lane its setup. */
  constructor(
    readonly assembly: Assembly,
    readonly open: OpenLanes,
    around: Partial<Pick<SharedByLoops, "cancelled" | "room" | "isDurable">>,
  ) {
    this.cancelled = around.cancelled;
    this.room = around.room ?? MOST_LANES;
    this.isDurable = around.isDurable ?? false;
  }

  readonly region: ConcurrentRegion = (id, inside) => {
    const loop = new ConcurrentLoop(id, this);
    this.#loops.set(id, loop);
    return concurrentRegion(id, inside, loop, this);
  };

  /** Before the actors start. Gives the committer that they are to use. */
  attach(
    store: Pick<OpenStore, "documents" | "committer" | "commitEvery" | "from">,
    { regions }: Schedule,
  ): Committer | undefined {
    const { documents, committer, commitEvery: every = 1000, from } = store;
    const { ahead, assembly } = this;
    for (const id of this.#loops.keys()) {
      const position = regions.findIndex(({ loops }) => loops.at(-1) === id);
      this.#positions.set(id, position);
    }
    this.documents = documents;
    ahead.begin(new Map([...this.#positions].map(([id, position]) => [position, id])), from);
    if (!committer || this.#loops.size === 0) return committer;
    this.isDurable = true;
    return (this.commits = new Commits({ committer, every, aheads: ahead, clock: assembly.clock }));
  }

  positionOf(loop: string): number {
    return lookUp(this.#positions, loop);
  }

  /** The iterations that are done, and that Loop End has not taken yet. Each loop's are in order. */
  finishedAhead(): FinishedAhead[] {
    return [...this.#loops.keys()].flatMap((loop) =>
      this.ahead
        .of(loop)
        .waiting.flatMap(([iteration, { result }]) =>
          result.status === "done" && !result.skipped ? { loop, iteration, rows: result.rows } : [],
        ),
    );
  }

  /** Leaves out the questions of iterations that a skip has abandoned since. `own` is the loop whose lane parks. */
  stillOpen<Asked extends Pick<Question, "id" | "iterations">>(
    asked: Iterable<Asked>,
    own?: string,
  ): Asked[] {
    const { graph, loops } = this.assembly;
    const parked = this.ahead.results.flatMap((result) =>
      result.status === "parked" ? questionsOf(result) : [],
    );
    const ids = new Set(parked.map(({ id }) => id));
    const isUnderWay = ({ loop, iteration }: IterationPath[number]): boolean =>
      concurrencyOf(graph, loop) <= 1 && lookUp(loops, loop).current?.iteration === iteration;
    return [...asked].filter(
      ({ id, iterations }) =>
        ids.has(id) ||
        iterations.slice(iterations.findIndex(({ loop }) => loop === own) + 1).every(isUnderWay),
    );
  }

  /** Gives a promise if anything may be at work. */
  readonly pause = (): Promise<unknown> | undefined => {
    this.paused = true;
    const pausing = [...this.#loops.values()].flatMap(({ pool }) => pool?.pause() ?? []);
    return pausing.length > 0 ? Promise.all(pausing) : undefined;
  };

  readonly resume = (): void => {
    if (!this.paused) return;
    this.paused = false;
    for (const { pool } of this.#loops.values()) pool?.resume();
  };

  /** Once the actors have ended. What is finished stays in `ahead`. */
  async stop(): Promise<void> {
    await Promise.all([...this.#loops.values()].map(async ({ pool }) => pool?.leave()));
  }
}
