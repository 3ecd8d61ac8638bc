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

interface Wanted {
  readonly needs: readonly Need[];
  readonly isCall: boolean;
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
  /** By quotas: the last of those who wait for them here. Only the first asks. */
  readonly #queues = new Map<string, Promise<unknown>>();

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
    const queue = wanted.needs.map(({ quota }) => quota).join();
    const reached = Promise.resolve(this.#queues.get(queue)).then(() => this.#await(number, wanted));
    this.#queues.set(
      queue,
      Promise.allSettled([reached]).then(() => {}),
    );
    return reached;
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

  /** For a turn that has been left meanwhile, nobody reads the verdict. */
  async #await(number: number, { needs, isCall }: Wanted): Promise<Verdict> {
    while (this.#wanted.has(number)) {
      const asked = performance.now();
      const delay = await this.#job.takeTurn(number, needs, isCall);
      // Only once no call is under way here, since stopping may abandon other snippets.
      if (delay === "spent" && this.#underWay.size === 0) return ((this.isSpent = true), delay);
      if (delay === "spent") await sleep(SOON_MS);
      else if (delay > 0) await sleep(Math.min(delay, LONGEST_NAP_MS));
      else if (performance.now() - asked < STALE_MS) break;
      else await this.#job.endTurn(number, { unused: true });
    }
    if (isCall && this.#wanted.has(number)) this.#underWay.add(number);
    return "go";
  }
}
