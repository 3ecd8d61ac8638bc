/** How far an outermost loop has come. Iterations count as they finish, in whichever order. */
export class LoopProgress {
  total: number | undefined;
  #ended = 0;
  #skipped = 0;
  /** Those that lanes have finished and Loop End has not taken, and whether each is skipped. */
  readonly #ahead = new Map<number, boolean>();

  get done(): number {
    return this.#ended + this.#ahead.size;
  }

  get skipped(): number {
    return this.#skipped + [...this.#ahead.values()].filter(Boolean).length;
  }

  finish(iteration: number, isSkipped: boolean): void {
    this.#ahead.set(iteration, isSkipped);
  }

  end(iteration: number, skipped: number): void {
    this.#ahead.delete(iteration);
    [this.#ended, this.#skipped] = [iteration + 1, skipped];
  }
}
