// Which iteration of an entry may start next.
import type { Ahead } from "./ahead.ts";
import type { Parked, Span } from "./lane.ts";

/** How many iterations, for each lane, may be ahead while it is Loop End that lags. */
const AHEAD_PER_LANE = 4;
/** Behind a slow iteration the lanes go on, until this much waits. */
const AHEAD_BYTES = 64 * 2 ** 20;

export interface DealerOptions extends Span {
  readonly lanes: number;
  readonly ahead: Ahead;
  readonly readerLags: () => boolean;
  /** Meets an iteration that was parked before this pool began. It is out until it is `back` or `answered`. */
  readonly onParkedBefore: (iteration: number, parked: Parked) => void;
}

export class Dealer {
  /** The iteration that Loop Start waits for, or has been given last. */
  wanted: number;
  readonly #options: DealerOptions;
  /** Dealt, and with no result yet. */
  readonly #out = new Set<number>();
  /** Parked, and free to go on. */
  readonly #answered: number[] = [];
  /** The first iteration that has not been looked at. */
  #next: number;
  /** One past the last iteration that is still of use. */
  #end: number;
  #skipsLeft: number;
  #isBudgetSpent = false;

  constructor(options: DealerOptions) {
    this.#options = options;
    this.wanted = this.#next = options.first;
    this.#end = options.end;
    const skipped = options.ahead.waiting.filter(
      ([, { result }]) => result.status === "done" && result.skipped,
    );
    this.#skipsLeft = options.skipsLeft - skipped.length;
  }

  /** Nothing is under way, and nothing can start without an answer or more budget. */
  get isThrough(): boolean {
    const isAllDealt = this.#next > this.wanted && (this.#next >= this.#end || this.#skipsLeft < 0);
    return this.#out.size === 0 && (this.#isBudgetSpent || (isAllDealt && this.#answered.length === 0));
  }

  isOfUse(iteration: number): boolean {
    return iteration < this.#end;
  }

  take(): number | undefined {
    if (this.#isBudgetSpent) return undefined;
    this.#passKnown();
    const iteration = this.#takeAnswered() ?? (this.#mayStartNext() ? this.#next++ : undefined);
    if (iteration !== undefined) this.#out.add(iteration);
    return iteration;
  }

  back(iteration: number): void {
    this.#out.delete(iteration);
  }

  answered(iteration: number): void {
    this.back(iteration);
    this.#answered.push(iteration);
  }

  skipped(): void {
    this.#skipsLeft -= 1;
  }

  endAt(iteration: number): void {
    this.#end = iteration;
  }

  spendBudget(): void {
    this.#isBudgetSpent = true;
  }

  #passKnown(): void {
    const { ahead, onParkedBefore } = this.#options;
    this.#next = Math.max(this.#next, this.wanted);
    for (let known; (known = ahead.get(this.#next)); this.#next++) {
      if (known.status !== "parked") continue;
      this.#out.add(this.#next);
      onParkedBefore(this.#next, known);
    }
  }

  #takeAnswered(): number | undefined {
    for (;;) {
      const iteration = this.#answered.shift();
      if (iteration === undefined || this.isOfUse(iteration)) return iteration;
    }
  }

  #mayStartNext(): boolean {
    const { ahead, lanes, readerLags } = this.#options;
    const distance = this.#next - this.wanted;
    if (!this.isOfUse(this.#next)) return false;
    if (distance === 0) return true;
    if (this.#skipsLeft < 0 || readerLags()) return false;
    const status = ahead.get(this.wanted)?.status;
    // Nothing that waits behind a question goes away by waiting, and all other work is to be done first.
    if (distance < lanes || (status === "parked" && !this.#out.has(this.wanted))) return true;
    return ahead.weight < AHEAD_BYTES && (status !== "done" || distance < lanes * AHEAD_PER_LANE);
  }
}
