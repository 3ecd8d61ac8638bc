// The concurrent loops of one schedule, as its run or its lane sees them.
import type { Schedule } from "../../actors/schedule.ts";
import type { Committer, DocumentStore } from "../../actors/store.ts";
import { lookUp } from "../workflow/graph.ts";
import type { Assembly, ConcurrentRegion } from "../run/assembly.ts";
import type { OpenStore } from "../run/storage/store.ts";
import { Ahead } from "./ahead.ts";
import { Commits } from "./commits.ts";
import { ConcurrentLoop, type SharedByLoops } from "./concurrent-loop.ts";
import { concurrentRegion } from "./concurrent-region.ts";
import type { OpenLane } from "./lane.ts";

export class Lanes implements SharedByLoops {
  readonly ahead = new Ahead();
  documents!: DocumentStore;
  commits: Commits | undefined;
  paused = false;
  stopped = false;
  readonly #loops = new Map<string, ConcurrentLoop>();
  readonly #positions = new Map<string, number>();

  constructor(
    readonly assembly: Assembly,
    readonly open: OpenLane,
  ) {}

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
    const byPosition = new Map<number, ConcurrentLoop>();
    for (const [id, loop] of this.#loops) {
      this.#positions.set(
        id,
        regions.findIndex(({ loops }) => loops.at(-1) === id),
      );
      byPosition.set(this.positionOf(id), loop);
    }
    this.documents = documents;
    if (from && byPosition.has(from.position)) this.ahead.cover(from);
    if (!committer || byPosition.size === 0) return committer;
    const { ahead, assembly } = this;
    return (this.commits = new Commits({
      committer,
      every,
      ahead,
      clock: assembly.clock,
      loops: byPosition,
    }));
  }

  positionOf(loop: string): number {
    return lookUp(this.#positions, loop);
  }

  /** Gives a promise if anything may be at work. */
  readonly pause = (): Promise<unknown> | undefined => {
    this.paused = true;
    const pausing = [...this.#loops.values()].flatMap(({ pool }) => pool?.pause() ?? []);
    return pausing.length > 0 ? Promise.all([...pausing, this.commits?.underWay]) : undefined;
  };

  readonly resume = (): void => {
    if (!this.paused) return;
    this.paused = false;
    for (const loop of this.#loops.values()) {
      loop.pool?.resume();
      loop.wake();
    }
  };

  /** Once the actors have ended. What is finished stays in `ahead`. */
  async stop(): Promise<void> {
    this.stopped = true;
    const closing = [...this.#loops.values()].map(async (loop) => {
      loop.wake();
      await loop.pool?.close();
    });
    await Promise.all([...closing, this.commits?.underWay]);
  }
}
