// A durable run's commits while it is in a concurrent loop. The controller asks for one after each iteration that
// Loop End takes. Behind a slow iteration there are none of those, so the loop asks too, for what is finished ahead.
import type { Awaitable } from "../../actors/awaitable.ts";
import type { Clock } from "../../actors/clock.ts";
import { fatal } from "../../actors/fatal.ts";
import type { Checkpoint, Committer } from "../../actors/store.ts";
import type { Ahead } from "./ahead.ts";
import type { LanePool } from "./lane-pool.ts";

export interface CommitsOptions {
  readonly committer: Committer;
  /** In milliseconds. */
  readonly every: number;
  readonly ahead: Ahead;
  readonly clock: Clock;
  /** The concurrent loops, by the position of their region. */
  readonly loops: ReadonlyMap<number, { readonly pool: LanePool | undefined }>;
}

export class Commits implements Committer {
  /** One that the loop has asked for. It never rejects. */
  underWay: Promise<unknown> | undefined;

  constructor(readonly options: CommitsOptions) {}

  get ofEachIteration(): boolean {
    return this.options.every === 0;
  }

  isDue(position: number): boolean {
    return this.ofEachIteration || this.options.committer.isDue(position);
  }

  commit(checkpoint: Checkpoint, mustLast: boolean): Awaitable<void> {
    const { committer, ahead, loops } = this.options;
    const loop = loops.get(checkpoint.position);
    if (loop) ahead.cover(checkpoint);
    const pool = loop?.pool;
    if (!pool || !this.ofEachIteration || mustLast) return committer.commit(checkpoint, mustLast);
    // Lanes that finish together share a commit: the one after the last of them.
    const next = checkpoint.reentry?.content.iteration ?? 0;
    const held = [...pool.uncommitted];
    if (held.length === 0 || ahead.get(next)?.status === "done") return undefined;
    return Promise.resolve(committer.commit(checkpoint, false)).then(() => pool.committed(held));
  }

  /** Only while Loop Start waits at this checkpoint, so that no other worker of the run moves. */
  async whileWaiting(checkpoint: Checkpoint): Promise<void> {
    const work = (async () => this.commit(checkpoint, false))();
    this.underWay = Promise.allSettled([work]);
    await work.catch((error: unknown) => {
      throw fatal(error);
    });
  }

  /** The store decides when a commit is due, so it is asked several times in each interval. */
  remind(callback: () => void): () => void {
    return this.options.clock.after(this.options.every / 4, callback);
  }
}
