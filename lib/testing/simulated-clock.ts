// Time passes only when a timer is fired, and that is a turn like any other.
import type { Clock } from "../../actors/clock.ts";

export interface Timer {
  readonly due: number;
  /** Who set it. */
  readonly actor: string;
  readonly isTimeout: boolean;
  readonly callback: () => void;
}

export class SimulatedClock implements Clock {
  #now = 0;
  /** The earliest first. */
  readonly #timers: Timer[] = [];

  constructor(
    private readonly actor: () => string,
    readonly random: () => number,
  ) {}

  get timers(): readonly Timer[] {
    return this.#timers;
  }

  now(): number {
    return this.#now;
  }

  after(milliseconds: number, callback: () => void, isTimeout = false): () => void {
    const timer = { due: this.#now + milliseconds, actor: this.actor(), isTimeout, callback };
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return () => {
      const at = this.#timers.indexOf(timer);
      if (at >= 0) this.#timers.splice(at, 1);
    };
  }

  /** Moves on to the earliest timer, and gives it to be fired. */
  advance(): Timer | undefined {
    const timer = this.#timers.shift();
    if (timer) this.#now = Math.max(this.#now, timer.due);
    return timer;
  }
}
