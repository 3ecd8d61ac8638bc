// One quota's books, and the queue of those who wait for it. Claims are granted in the order in which they came.
// One counts from then until `per` after its attempt has begun, so no pause or busy thread can crowd a window.
import type { Clock } from "../../actors/clock.ts";
import type { Limits } from "./quota.ts";

interface Start {
  readonly at: number;
  readonly weight: number;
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
  /** Granted, and not begun. */
  readonly #promised = { claims: 0, weight: 0 };

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Until there is room. Infinite while it takes a call's start or end. */
  delay(weight: number, now: number): number {
    const { count = Infinity, per = 0, concurrency = Infinity } = this.#limits;
    if (this.running >= concurrency) return Infinity;
    this.#forgetBefore(now - per);
    let due = this.heldUntil;
    for (let at = this.#oldest, used = this.#used; used + this.#promised.weight + weight > count; at++) {
      const start = this.#starts[at];
      if (!start) return this.#promised.claims > 0 ? Infinity : due - now;
      used -= start.weight;
      due = Math.max(due, start.at + per);
    }
    return due - now;
  }

  grant(weight: number): void {
    this.#promised.claims += 1;
    this.#promised.weight += weight;
    this.running += 1;
  }

  /** Without a time, nothing has started. */
  redeem(weight: number, at: number | undefined): void {
    this.#promised.weight = --this.#promised.claims === 0 ? 0 : this.#promised.weight - weight;
    if (at === undefined) return;
    this.#starts.push({ at, weight });
    this.#used += weight;
  }

  #forgetBefore(time: number): void {
    for (let start; (start = this.#starts[this.#oldest]) && start.at <= time; this.#oldest++)
      this.#used -= start.weight;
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
  #isRedeemed = false;
  #callOff: (() => void) | undefined;

  constructor(weights: ReadonlyMap<Meter, number>, clock: Clock) {
    this.#weights = weights;
    this.#clock = clock;
    for (const { queue } of weights.keys()) queue.push(this);
    this.#grantIfDue();
  }

  begin(): void {
    this.#redeem(this.#clock.now());
    Claim.#advance(this.#weights.keys());
  }

  /** `holdBack` is in milliseconds. What is `unused` does not count as a start. */
  release({ holdBack = 0, unused = false }): void {
    this.#callOff?.();
    this.#redeem(unused ? undefined : this.#clock.now());
    for (const meter of this.#weights.keys()) {
      if (this.isGranted) meter.running -= 1;
      else meter.queue.splice(meter.queue.indexOf(this), 1);
      if (holdBack > 0) meter.heldUntil = Math.max(meter.heldUntil, this.#clock.now() + holdBack);
    }
    Claim.#advance(this.#weights.keys());
  }

  #redeem(at: number | undefined): void {
    if (!this.isGranted || this.#isRedeemed) return;
    this.#isRedeemed = true;
    for (const [meter, weight] of this.#weights) meter.redeem(weight, at);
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
    for (const [meter, weight] of all) {
      meter.queue.shift();
      meter.grant(weight);
    }
    this.isGranted = true;
    this.onGranted?.();
    return true;
  }
}
