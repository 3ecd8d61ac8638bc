// Cuts the missing iterations into ranges that are long beside an activity's cost, and short enough to lose.
import type { Range, RangeDone, Spread } from "../protocol.ts";

/** What a range aims at. Temporal takes 20 to 100 ms an activity. */
export const RANGE_MS = 2000;
/** Towards the end, ranges shrink to this, so that the workers finish together. */
const SHORTEST_MS = 250;
const MOST_ITERATIONS = 50_000;

export class RangeQueue {
  readonly #spread: Spread;
  #missing: Range[];
  #millisecondsEach: number | undefined;
  #skipsLeft: number | undefined;
  #isSpent = false;

  constructor(spread: Spread) {
    this.#spread = spread;
    this.#missing = [...spread.missing];
    this.#millisecondsEach = spread.millisecondsEach;
    this.#skipsLeft = spread.skipsLeft;
  }

  get skipsLeft(): number | undefined {
    return this.#skipsLeft;
  }

  /** What has not been handed out, for another queue to go on with. */
  get rest(): Spread | null {
    if (this.#missing.length === 0) return null;
    return {
      ...this.#spread,
      missing: this.#missing,
      millisecondsEach: this.#millisecondsEach,
      skipsLeft: this.#skipsLeft,
    };
  }

  /** The earliest iterations. */
  take(): Range | undefined {
    const size = this.#size();
    const gap = this.#missing.shift();
    if (!gap) return undefined;
    const end = Math.min(gap.end, gap.first + size);
    if (end < gap.end) this.#missing.unshift({ first: end, end: gap.end });
    return { first: gap.first, end };
  }

  /** Learns from a range's time, and takes back what it left undone. */
  settle(range: Range, { end, millisecondsEach, skipped = 0, isSpent }: RangeDone): void {
    this.#millisecondsEach = millisecondsEach;
    if (this.#skipsLeft !== undefined) this.#skipsLeft -= skipped;
    this.#isSpent ||= isSpent ?? false;
    this.takeBack(end < range.end ? [{ first: end, end: range.end }] : []);
  }

  takeBack(ranges: readonly Range[]): void {
    // The run is bound to fail or to wait. The next advance finds out where, and what is still missing up to there.
    const isOver = this.#isSpent || (this.#skipsLeft ?? 0) < 0;
    this.#missing = isOver ? [] : [...this.#missing, ...ranges].toSorted((a, b) => a.first - b.first);
  }

  #size(): number {
    const each = this.#millisecondsEach;
    if (each === undefined) return 1;
    const left = this.#missing.reduce((sum, { first, end }) => sum + end - first, 0);
    const share = left / (2 * this.#spread.concurrency);
    const size = Math.min(RANGE_MS / each, Math.max(SHORTEST_MS / each, share), MOST_ITERATIONS);
    return Math.max(1, Math.round(size));
  }
}
