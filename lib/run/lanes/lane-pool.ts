// Keeps the lanes of one loop entry busy, a bounded way ahead of the iteration that is wanted next.
import type { Parts } from "../loops/split-each.ts";
import type { Done, Lane } from "./lane.ts";

/** How many iterations, for each lane, may be running or waiting behind a slow one. */
const AHEAD_PER_LANE = 4;

export interface PoolOptions {
  readonly lanes: number;
  readonly open: (number: number) => Lane;
  readonly parts: Parts;
  readonly first: number;
  /** One past the last iteration to run. */
  readonly end: number;
}

export class LanePool {
  readonly #options: PoolOptions;
  readonly #lanes: Lane[] = [];
  readonly #free: Lane[] = [];
  readonly #done = new Map<number, Done>();
  readonly #running = new Set<Promise<void>>();
  #wanted: number;
  #next: number;
  #held = false;
  #failure: { readonly error: unknown } | undefined;
  #notify: (() => void) | undefined;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.#wanted = this.#next = options.first;
  }

  /** Iterations are asked for in order. The first failure, in whichever iteration, rejects. */
  async result(iteration: number): Promise<Done> {
    this.#wanted = iteration;
    this.#held = false;
    this.#fill();
    for (;;) {
      if (this.#failure) throw this.#failure.error;
      const done = this.#done.get(iteration);
      this.#done.delete(iteration);
      if (done) return done;
      await new Promise<void>((notify) => (this.#notify = notify));
    }
  }

  /** Starts no more iterations until the next is asked for, and waits for those that are running. */
  async hold(): Promise<void> {
    this.#held = true;
    await Promise.all(this.#running);
    if (this.#failure) await this.close();
  }

  async close(): Promise<void> {
    this.#held = true;
    await Promise.all(this.#lanes.map((lane) => lane.close()));
  }

  #fill(): void {
    const { lanes, open, parts, end } = this.#options;
    const limit = Math.min(end, this.#wanted + lanes * AHEAD_PER_LANE);
    while (!this.#held && !this.#failure && this.#next < limit && this.#running.size < lanes) {
      const lane = this.#free.pop() ?? open(this.#lanes.length);
      if (!this.#lanes.includes(lane)) this.#lanes.push(lane);
      const iteration = this.#next++;
      const running: Promise<void> = lane
        .run({ iteration, rows: parts.rows(iteration), variables: parts.variables(iteration) })
        .then((done) => {
          this.#running.delete(running);
          this.#done.set(iteration, done);
          this.#free.push(lane);
          this.#fill();
        })
        .catch((error: unknown) => {
          this.#failure ??= { error };
          void this.close();
        })
        .finally(() => this.#notify?.());
      this.#running.add(running);
    }
  }
}
