// A ledger whose quotas, rates and budget hold over all workers, since the journal grants each turn.
import { setTimeout as sleep } from "node:timers/promises";
import type { Awaitable } from "../../../actors/awaitable.ts";
import { realClock } from "../../../actors/clock.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { Need } from "../../journal/turns.ts";
import type { Leaving, Turn, Verdict } from "../../steps/ledger.ts";
import type { Share } from "../../steps/quota.ts";
import { RunLedger } from "../../steps/run-ledger.ts";
import type { JobElsewhere } from "./job-elsewhere.ts";

/** Another worker may give a turn back early. */
const LONGEST_NAP_MS = 1000;
const SOON_MS = 50;
/** A grant that took longer may have run out meanwhile, as when this process was frozen. */
const STALE_MS = 5000;
/** Those who ask together share a transaction, which keeps the other workers out. */
const MOST_ASKING = 16;

interface Wanted {
  readonly needs: readonly Need[];
  readonly isCall: boolean;
}

interface Waiter extends Wanted {
  readonly number: number;
  readonly resolve: (verdict: Verdict) => void;
  readonly reject: (error: unknown) => void;
}

export function ledgerFor(job: JobElsewhere | undefined): RunLedger {
  return job ? new SharedLedger(job) : new LoneLedger(realClock);
}

class LoneLedger extends RunLedger {
  override enter(shares: readonly Share[], isCall: boolean): Turn {
    if (!isCall || shares.length === 0) return super.enter(shares, isCall);
    throw fatal(new Error(`a step's "quota" needs a Postgres journal (--journal) to hold over the workers`));
  }
}

class SharedLedger extends RunLedger {
  readonly #job: JobElsewhere;
  /** By number: the turns that are the journal's to grant. */
  readonly #wanted = new Map<number, Wanted>();
  readonly #underWay = new Set<number>();
  /** By quotas: those who wait for them here, in order. */
  readonly #queues = new Map<string, Waiter[]>();

  constructor(job: JobElsewhere) {
    super(realClock);
    this.job = this.#job = job;
  }

  override enter(shares: readonly Share[], isCall: boolean): Turn {
    const turn = super.enter([], isCall);
    const { mark, turn: run, budget } = this.#job.ticket;
    if (turn.verdict !== "go" || (shares.length === 0 && !(isCall && budget !== undefined))) return turn;
    const needs = shares.map(({ limits: { id, count, per, concurrency }, weight }) => {
      // A quota is shared by all jobs that have it, and a rate is its run's own.
      const quota = JSON.stringify([id, count, per, concurrency, ...(isCall ? [] : [mark, run])]);
      return { quota, weight, count, per, concurrency };
    });
    this.#wanted.set(turn.number, { needs, isCall });
    return { ...turn, verdict: "wait" };
  }

  override reach(number: number): Promise<Verdict> {
    const wanted = this.#wanted.get(number);
    if (!wanted) return super.reach(number);
    const quotas = wanted.needs.map(({ quota }) => quota).join();
    return new Promise((resolve, reject) => {
      const waiter = { ...wanted, number, resolve, reject };
      const queue = this.#queues.get(quotas);
      if (queue) queue.push(waiter);
      else void this.#serve(quotas, [waiter]);
    });
  }

  override begin(number: number): void {
    if (this.#wanted.get(number)?.needs.some(({ count }) => count !== undefined))
      this.#job.startTurn(number).catch(() => {});
  }

  override leave(number: number, leaving: Leaving): Awaitable<void> {
    const { step, cost = 0, kept, unused, holdBack } = leaving;
    const hasTurn = this.#wanted.get(number)?.needs.length;
    this.#wanted.delete(number);
    this.#underWay.delete(number);
    // In this order, so that whoever gets the turn next finds the cost counted.
    const writes = [
      super.leave(number, leaving),
      step !== undefined && !kept && cost > 0 ? this.#job.count(step, { cost }) : undefined,
      hasTurn ? this.#job.endTurn(number, { unused, holdBack }) : undefined,
    ];
    const left = Promise.all(writes.map(async (write) => write)).then(
      () => {},
      (error: unknown) => Promise.reject(fatal(error)),
    );
    // Nobody waits for the turns that are left as the ledger closes.
    left.catch(() => {});
    return left;
  }

  override countFailure(step: string): void {
    this.#job.count(step, { failed: 1 }).catch(() => {});
  }

  /** After a refusal only the first asks, and then ever more for as long as all are granted. */
  async #serve(quotas: string, queue: Waiter[]): Promise<void> {
    this.#queues.set(quotas, queue);
    for (let width = MOST_ASKING; queue.length > 0;) {
      const asking = queue.splice(0, width);
      const naps = await Promise.all(asking.map((waiter) => this.#ask(waiter).catch(waiter.reject)));
      queue.unshift(...asking.filter((_, at) => naps[at] !== undefined));
      const nap = naps.find((each) => each !== undefined);
      width = nap === undefined ? Math.min(2 * width, MOST_ASKING) : 1;
      if (nap) await sleep(nap);
    }
    this.#queues.delete(quotas);
  }

  /** Gives the milliseconds until it is to ask again, if it is. Nobody reads the verdict of a turn that has been left. */
  async #ask({ number, needs, isCall, resolve }: Waiter): Promise<number | void> {
    const asked = performance.now();
    const delay = this.#wanted.has(number) ? await this.#job.takeTurn(number, needs, isCall) : 0;
    if (delay === "spent") {
      // Only once no call is under way here, since stopping may abandon other snippets.
      if (this.#underWay.size > 0) return SOON_MS;
      this.isSpent = true;
      return resolve(delay);
    }
    if (delay > 0) return Math.min(delay, LONGEST_NAP_MS);
    if (performance.now() - asked >= STALE_MS) {
      await this.#job.endTurn(number, { unused: true });
      return 0;
    }
    if (isCall && this.#wanted.has(number)) this.#underWay.add(number);
    return resolve("go");
  }
}
