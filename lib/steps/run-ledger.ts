// The ledger itself: a run's quotas, budget and counts, and its job in the journal if it has one.
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { Clock } from "../../actors/clock.ts";
import { fatal, fatally } from "../../actors/fatal.ts";
import type { CallRecord, OpenJob, StepCounts, StepRecord, Taken } from "./journal.ts";
import type { Leaving, Ledger, Turn, Verdict } from "./ledger.ts";
import { Claim, meterOf } from "./meter.ts";
import { type Limits, quotaNamed, type Share } from "./quota.ts";
import { placeOf } from "./step.ts";

type Counting = { -readonly [Name in keyof StepCounts]: number };

interface OpenTurn {
  claim: Claim | undefined;
  readonly isCall: boolean;
  isUnderWay: boolean;
}

export class RunLedger implements Ledger {
  job: OpenJob | undefined;
  /** Whether the budget has kept a call from starting. */
  isSpent = false;
  readonly #clock: Clock;
  readonly #budget: number;
  readonly #counts = new Map<string, Counting>();
  readonly #met = new Map<string, { readonly text: string; check: Awaitable<void> }>();
  readonly #turns = new Map<number, OpenTurn>();
  readonly #waiting = new Map<OpenTurn, () => void>();
  /** The quotas that this run knows only as copies, by id. */
  readonly #copies = new Map<string | undefined, Limits>();
  readonly #untilQuiet: (() => void)[] = [];
  #lastTurn = 0;
  #underWay = 0;
  #cost = 0;
  #isHalted = false;

  constructor(clock: Clock, budget = Infinity) {
    this.#clock = clock;
    this.#budget = budget;
  }

  get steps(): Record<string, StepCounts> {
    const names = [...this.#counts.keys()].toSorted();
    return Object.fromEntries(names.map((name) => [name, { ...this.#countsOf(name) }]));
  }

  take(step: StepRecord, call: CallRecord): Awaitable<Taken> {
    const { job } = this;
    const counts = this.#countsOf(step.name);
    return andThen(this.#meet(step), () =>
      andThen(job ? fatally(() => job.take(call)) : { ticket: 0, key: crypto.randomUUID() }, (taken) => {
        if ("result" in taken) counts.reused += 1;
        return taken;
      }),
    );
  }

  enter(shares: readonly Share[], isCall: boolean): Turn {
    const isStopped = isCall && (this.#isHalted || this.#isOverBudget());
    const weights = shares.map(
      (share) => [meterOf(this.#limitsOf(share), this.#clock), share.weight] as const,
    );
    const claim = isStopped || shares.length === 0 ? undefined : new Claim(new Map(weights), this.#clock);
    const turn = { claim, isCall, isUnderWay: false };
    this.#turns.set(++this.#lastTurn, turn);
    return { number: this.#lastTurn, verdict: this.#verdictOf(turn) };
  }

  reach(number: number): Promise<Verdict> {
    const turn = this.#turns.get(number);
    return new Promise((resolve) => {
      if (!turn) return;
      const decide = (): void => {
        const verdict = this.#verdictOf(turn);
        if (verdict !== "wait") resolve(verdict);
      };
      this.#waiting.set(turn, decide);
      if (turn.claim) turn.claim.onGranted = decide;
      decide();
    });
  }

  begin(number: number): void {
    this.#turns.get(number)?.claim?.begin();
  }

  leave(number: number, { step, cost = 0, kept, ...release }: Leaving): Awaitable<void> {
    const { job } = this;
    const turn = this.#turns.get(number);
    if (!turn) return;
    this.#turns.delete(number);
    this.#waiting.delete(turn);
    if (step !== undefined) this.#spend(step, cost, kept !== undefined);
    if (this.#isOverBudget()) this.#giveUpClaims();
    turn.claim?.release(release);
    const end = (): void => {
      if (!turn.isUnderWay || --this.#underWay > 0) return;
      for (const done of this.#untilQuiet.splice(0)) done();
      if (this.#isOverBudget()) for (const decide of this.#waiting.values()) decide();
    };
    if (!job || (!kept && cost === 0)) return end();
    const write = async (): Promise<void> =>
      kept ? job.keep(kept.ticket, kept.result, cost) : job.spend(cost);
    return fatally(() => write().finally(end));
  }

  countFailure(step: string): void {
    this.#countsOf(step).failed += 1;
  }

  halt(): Promise<void> {
    this.#isHalted = true;
    this.#giveUpClaims();
    return new Promise((done) => (this.#underWay === 0 ? done() : this.#untilQuiet.push(done)));
  }

  /** Other runs share the quotas, so what a lost lane still holds is given back. */
  close(): Promise<void> {
    const halted = this.halt();
    for (const number of [...this.#turns.keys()].toReversed()) void this.leave(number, {});
    return halted;
  }

  /** Of the calls that will never start. Last first, so that none is granted meanwhile. */
  #giveUpClaims(): void {
    for (const turn of [...this.#turns.values()].toReversed()) {
      if (!turn.isCall || turn.isUnderWay) continue;
      turn.claim?.release({ unused: true });
      turn.claim = undefined;
    }
  }

  #verdictOf(turn: OpenTurn): Turn["verdict"] {
    if (turn.isUnderWay) return "go";
    if (turn.isCall && this.#isHalted) return "wait";
    // Only once no call is under way, since stopping here may abandon other snippets.
    if (turn.isCall && this.#isOverBudget())
      return this.#underWay > 0 ? "wait" : ((this.isSpent = true), "spent");
    if (turn.claim && !turn.claim.isGranted) return "wait";
    turn.isUnderWay = turn.isCall;
    this.#underWay += Number(turn.isCall);
    this.#waiting.delete(turn);
    return "go";
  }

  #spend(step: string, cost: number, isMade: boolean): void {
    const counts = this.#countsOf(step);
    counts.made += Number(isMade);
    counts.cost = sum(counts.cost, cost);
    this.#cost = sum(this.#cost, cost);
  }

  #isOverBudget(): boolean {
    return this.#budget < Infinity && sum(this.job?.spent ?? 0, this.#cost) >= this.#budget;
  }

  #limitsOf({ limits, isCopy }: Share): Limits {
    if (!isCopy) return limits;
    if (!this.#copies.has(limits.id)) this.#copies.set(limits.id, quotaNamed(limits) ?? limits);
    return this.#copies.get(limits.id)!;
  }

  #meet(step: StepRecord): Awaitable<void> {
    const { name, version, text } = step;
    const key = JSON.stringify([name, version]);
    const known = this.#met.get(key);
    if (known?.text === text) return known.check;
    if (known) throw fatal(new Error(`${placeOf(name)}: two different functions have this name; rename one`));
    const met = { text, check: undefined as Awaitable<void> };
    this.#met.set(key, met);
    const check = async (job: OpenJob): Promise<void> => {
      const entries = await job.meetStep(step);
      if (entries === 0) return void (met.check = undefined);
      throw new Error(
        `${placeOf(name)} has been edited since the journal kept ${entries} of its calls; ` +
          `give it version: 1 to keep them, or version: 2 to call again`,
      );
    };
    const { job } = this;
    return (met.check = job && fatally(() => check(job)));
  }

  #countsOf(step: string): Counting {
    if (!this.#counts.has(step)) this.#counts.set(step, { made: 0, reused: 0, failed: 0, cost: 0 });
    return this.#counts.get(step)!;
  }
}

/** To 12 digits, so that ten calls of 0.1 reach a budget of 1. */
function sum(one: number, other: number): number {
  return Number.isInteger(one + other) ? one + other : Number((one + other).toPrecision(12));
}
