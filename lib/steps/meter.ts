// One quota's books, and the queue of those who wait for it. Claims are granted in the order in which they came.
import type { Clock } from "../../actors/clock.ts";
import type { Limits } from "./quota.ts";

interface Start {
  readonly at: number;
  weight: number;
}

const meters = new WeakMap<Clock, WeakMap<Limits, Meter>>();

export function meterOf(limits: Limits, clock: Clock): Meter {
  const known = meters.get(clock) ?? new WeakMap<Limits, Meter>();
  const meter = known.get(limits) ?? new Meter(limits);
  meters.set(clock, known.set(limits, meter));
  return meter;
}

class Meter {
  readonly queue: Claim[] = [];
  running = 0;
  /** A service has asked for no call before this. */
  heldUntil = -Infinity;
  readonly #limits: Limits;
  /** From `#oldest` on, those within the last `per`. */
  #starts: Start[] = [];
  #oldest = 0;
  #used = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Until there is room. Infinite while it takes a call's end. */
  delay(weight: number, now: number): number {
    const { count = Infinity, per = 0, concurrency = Infinity } = this.#limits;
    if (this.running >= concurrency) return Infinity;
    this.#forgetBefore(now - per);
    let due = this.heldUntil;
    for (let at = this.#oldest, used = this.#used; used + weight > count && at < this.#starts.length; at++) {
      used -= this.#starts[at]!.weight;
      due = Math.max(due, this.#starts[at]!.at + per);
    }
    return due - now;
  }

  /** Gives the function that takes it back. */
  start(weight: number, now: number): () => void {
    const start = { at: now, weight };
    this.#starts.push(start);
    this.#used += weight;
    this.running += 1;
    return () => {
      this.#used -= start.weight;
      start.weight = 0;
    };
  }

  #forgetBefore(time: number): void {
    for (let start; (start = this.#starts[this.#oldest]) && start.at <= time; this.#oldest++) {
      this.#used -= start.weight;
      start.weight = 0;
    }
    if (this.#oldest * 2 < this.#starts.length) return;
    this.#starts = this.#starts.slice(this.#oldest);
    this.#oldest = 0;
    // Anew, so that rounding does not add up.
    this.#used = this.#starts.reduce((sum, { weight }) => sum + weight, 0);
  }
}

/** On several quotas at once, so that none is held while another is waited for. */
export class Claim {
  isGranted = false;
  onGranted: (() => void) | undefined;
  readonly #weights: ReadonlyMap<Meter, number>;
  readonly #clock: Clock;
  #refunds: (() => void)[] = [];
  #callOff: (() => void) | undefined;

  constructor(weights: ReadonlyMap<Meter, number>, clock: Clock) {
    this.#weights = weights;
    this.#clock = clock;
    for (const { queue } of weights.keys()) queue.push(this);
    this.#grantIfDue();
  }

  /** `holdBack` is in milliseconds. What is `unused` does not count as a start. */
  release({ holdBack = 0, unused = false }): void {
    this.#callOff?.();
    if (unused) for (const refund of this.#refunds) refund();
    for (const meter of this.#weights.keys()) {
      if (this.isGranted) meter.running -= 1;
      else meter.queue.splice(meter.queue.indexOf(this), 1);
      if (holdBack > 0) meter.heldUntil = Math.max(meter.heldUntil, this.#clock.now() + holdBack);
    }
    Claim.#advance(this.#weights.keys());
  }

  static #advance(meters: Iterable<Meter>): void {
    const changed = [...meters];
    for (let meter; (meter = changed.pop());) {
      const [first] = meter.queue;
      if (first && first.#grantIfDue()) changed.push(...first.#weights.keys());
    }
  }

  #grantIfDue(): boolean {
    const all = [...this.#weights];
    if (all.some(([{ queue }]) => queue[0] !== this)) return false;
    const now = this.#clock.now();
    const delay = Math.max(...all.map(([meter, weight]) => meter.delay(weight, now)));
    this.#callOff?.();
    if (delay > 0) {
      if (delay < Infinity)
        this.#callOff = this.#clock.after(delay, () => Claim.#advance(this.#weights.keys()));
      return false;
    }
    this.#refunds = all.map(([meter, weight]) => (meter.queue.shift(), meter.start(weight, now)));
    this.isGranted = true;
    this.onGranted?.();
    return true;
  }
}
