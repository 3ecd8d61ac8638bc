import type { Iteration } from "./iteration.ts";

type Reached = Pick<Iteration, "iteration" | "skipped">;

/** How far an outermost loop has come. Iterations count as they finish, in whichever order. */
export class LoopProgress {
  total: number | undefined;
  /** The iteration that is under way, also one that a store has restored. */
  readonly #current: () => Reached | undefined;
  /** The one after the last that ended. */
  #next: Reached = { iteration: 0, skipped: 0 };
  /** Those that lanes have finished and Loop End has not taken, and whether each is skipped. */
  readonly #ahead = new Map<number, boolean>();

  constructor(current: () => Reached | undefined) {
    this.#current = current;
  }

  get done(): number {
    return this.#reached.iteration + this.#ahead.size;
  }

  get skipped(): number {
    return this.#reached.skipped + [...this.#ahead.values()].filter(Boolean).length;
  }

  get #reached(): Reached {
    const current = this.#current();
    return current && current.iteration > this.#next.iteration ? current : this.#next;
  }

  finish(iteration: number, isSkipped: boolean): void {
    this.#ahead.set(iteration, isSkipped);
  }

  end(iteration: number, skipped: number): void {
    this.#ahead.delete(iteration);
    this.#next = { iteration: iteration + 1, skipped };
  }
}
