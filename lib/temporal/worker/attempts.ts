// Decides when an activity has been tried enough. Temporal would count every attempt, though a worker that was
// restarted or a store that was away says nothing about the work. The count travels in the heartbeats.
import type { Heartbeat } from "../protocol.ts";

/** Not for ever: an iteration that runs its worker out of memory would go round and take down every one. */
const MOST_FAILURES = 10;
const LONGEST_OUTAGE_MS = 30 * 60_000;

export type Count = Omit<Heartbeat, "iterations">;

export class Attempts {
  #failures: number;
  #outageSince: number | undefined;

  /** `last` is what earlier attempts left, which is nothing if they ended before their first heartbeat. */
  constructor(attempt: number, last: Partial<Count> | undefined) {
    this.#failures = last?.failures ?? attempt - 1;
    this.#outageSince = last?.outageSince;
  }

  get areUsedUp(): boolean {
    return this.#failures >= MOST_FAILURES;
  }

  /** What holds if this attempt is never heard of again. */
  get ifLost(): Count {
    return { failures: this.#failures + 1, outageSince: this.#outageSince };
  }

  progress(): void {
    this.#failures = 0;
    this.#outageSince = undefined;
  }

  /** What the next attempt starts from, or nothing if there is to be none. */
  end(how: "handedBack" | "outage" | "failed", now = Date.now()): Count | undefined {
    if (how === "failed") this.#failures += 1;
    const outageSince = how === "outage" ? (this.#outageSince ?? now) : undefined;
    const isOver = this.areUsedUp || now - (outageSince ?? now) > LONGEST_OUTAGE_MS;
    return isOver ? undefined : { failures: this.#failures, outageSince };
  }
}
