// Results that count only once a check has shown that the body changed nothing that its iterations share.
// Large variables take long to check, so quick iterations share a check.
import type { Clock } from "../../actors/clock.ts";
import type { LaneResult } from "./lane.ts";

/** The lanes work this many times as long as the last check took, at most a second, before the next. */
const WORK_PER_CHECK = 10;

export interface UncheckedOptions {
  readonly check: () => Promise<number>;
  readonly clock: Clock;
  /** With no lane at work, there is nothing to wait for. */
  readonly isIdle: () => boolean;
  readonly onChecked: (results: ReadonlyMap<number, LaneResult>) => void;
  readonly onFailed: (error: unknown) => void;
}

export class Unchecked {
  readonly #options: UncheckedOptions;
  #results = new Map<number, LaneResult>();
  #inCheck = 0;
  #underWay: Promise<void> | undefined;
  #dueAt = -Infinity;
  #callOff: (() => void) | undefined;

  constructor(options: UncheckedOptions) {
    this.#options = options;
  }

  get size(): number {
    return this.#results.size + this.#inCheck;
  }

  add(iteration: number, result: LaneResult): void {
    this.#results.set(iteration, result);
  }

  checkIfDue(): void {
    const { clock, isIdle } = this.#options;
    if (this.#underWay || this.#results.size === 0) return;
    const left = isIdle() ? 0 : this.#dueAt - clock.now();
    if (left > 0) this.#callOff ??= clock.after(left, () => void this.#begin());
    else void this.#begin();
  }

  async checkAll(): Promise<void> {
    while (this.size > 0) await (this.#underWay ?? this.#begin());
  }

  drop(): void {
    this.#callOff?.();
    this.#callOff = undefined;
    this.#results = new Map();
  }

  #begin(): Promise<void> {
    const results = this.#results;
    this.drop();
    this.#inCheck = results.size;
    return (this.#underWay = this.#check(results));
  }

  async #check(results: ReadonlyMap<number, LaneResult>): Promise<void> {
    const { check, clock, onChecked, onFailed } = this.#options;
    const [outcome] = await Promise.allSettled([check()]);
    this.#inCheck = 0;
    this.#underWay = undefined;
    if (outcome.status === "rejected") return onFailed(outcome.reason);
    this.#dueAt = clock.now() + Math.min(WORK_PER_CHECK * outcome.value, 1000);
    onChecked(results);
  }
}
