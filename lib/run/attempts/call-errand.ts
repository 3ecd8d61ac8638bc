// A call from first to last: the journal, the gate, the attempts, and telling of them.
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import { fatal, isFatal } from "../../../actors/fatal.ts";
import type { Errand, ErrandAttempt, Failure, Retry } from "../../../actors/operator.ts";
import { isTooLong } from "../../../actors/retry.ts";
import type { Wait } from "../../../actors/schedule.ts";
import { adviceOf } from "../../steps/advice.ts";
import type { Call } from "../../steps/call.ts";
import type { Taken } from "../../steps/journal.ts";
import { placeOf } from "../../steps/step.ts";
import { messageOf } from "../../validation/message-of.ts";
import { type RunEvent, type Surround, surroundings } from "../events.ts";
import { failedSteps } from "../run-error.ts";
import { AttemptTeller } from "./attempt-teller.ts";
import type { Site } from "./site.ts";
import { TurnGate } from "./turn-gate.ts";

/** Ends the run as waiting, from a snippet that cannot be parked. */
export class BudgetSpent extends Error {}

export class CallErrand<T> implements Errand<T> {
  readonly retry: Retry | undefined;
  readonly timeout: number | undefined;
  readonly ignoresPause: boolean;
  readonly #site: Site;
  readonly #call: Call;
  readonly #place: { readonly step: string; readonly call: number; readonly row: number | undefined };
  readonly #restore: (saved: string) => T;
  readonly #teller: AttemptTeller;
  readonly #gate: TurnGate;
  #taken: Taken | undefined;
  #started: RunEvent | undefined;
  #surround: Surround | undefined;
  /** The attempt that holds the turn, with what `cost` gave or threw. */
  #bill: { cost: unknown; saved?: string } | undefined;
  /** An interpreter takes the next attempt only once it has let go of this one. */
  #lastAttempt: Promise<unknown> | undefined;
  #spent = 0;

  constructor(site: Site, row: number | undefined, call: Call, restore: (saved: string) => T) {
    const { record, policy } = call.rules;
    this.#site = site;
    this.#call = call;
    this.#restore = restore;
    this.#place = { step: record.name, call: site.nextNumber("call", row), row };
    this.#teller = new AttemptTeller(site.needs.reporter, site.operator, this.#place);
    this.#gate = new TurnGate(site.needs, call.shares, true);
    this.retry = this.#teller.retryOf(policy, site.state);
    this.timeout = policy.timeout;
    this.ignoresPause = call.isForeign;
  }

  gate(): Awaitable<Wait | "park" | undefined> {
    if (!this.#taken) {
      return andThen(this.#take(), (taken) =>
        andThen(this.#started && surroundings.get(this.#started), (surround) => {
          [this.#taken, this.#surround] = [taken, surround];
          return this.gate();
        }),
      );
    }
    if ("result" in this.#taken) return undefined;
    const last = this.#lastAttempt;
    this.#lastAttempt = undefined;
    return andThen(last ? last.then(() => this.#gate.pass()) : this.#gate.pass(), (answer) => {
      // Nobody could use an interpreter that was parked in a call.
      if (answer === "park" && (!this.#site.mayPark || this.#call.isForeign))
        throw fatal(new BudgetSpent("the budget is spent"));
      return this.#teller.waiting(answer, this.#site.state);
    });
  }

  leaveGate(cause?: unknown): void {
    const bill = this.#bill;
    if (!bill) return this.#gate.drop();
    const { after } = adviceOf(cause);
    const cost = this.#settle(bill);
    this.#gate.drop({ step: this.#place.step, cost, holdBack: isTooLong(after, this.retry) ? 0 : after });
  }

  attempt(attempt: ErrandAttempt): Awaitable<T> {
    const taken = this.#taken!;
    if ("result" in taken) return this.#restore(taken.result);
    const { number, lastError, errands } = attempt;
    const bill: { cost: unknown; saved?: string } = (this.#bill = { cost: 0 });
    const context = {
      get signal() {
        return attempt.signal;
      },
      attempt: number,
      key: taken.key,
      lastError:
        number === 1 || lastError instanceof Error
          ? (lastError as Error | undefined)
          : new Error(messageOf(lastError), { cause: lastError }),
    };
    this.#teller.started(number, this.#site.state);
    const surround = this.#surround;
    const make = (): Promise<string> => this.#call.attempt(context, (cost) => (bill.cost = cost));
    const work = surround ? () => surround(make) : make;
    const made = this.#site.needs.watcher.wrapCall?.(errands.worker, work) ?? work();
    if (this.#call.isForeign) this.#lastAttempt = Promise.allSettled([made]);
    return andThen(made, (saved) => this.#restore((bill.saved = saved)));
  }

  conclude(value: T): Awaitable<T> {
    const [taken, bill] = [this.#taken!, this.#bill!];
    if ("result" in taken) return (this.#tellEnd("reused"), value);
    const { step } = this.#place;
    const kept = { ticket: taken.ticket, result: bill.saved! };
    this.#teller.ended();
    return andThen(this.#gate.leave({ step, cost: this.#settle(bill), kept }), () => {
      this.#tellEnd("made");
      if (isCost(bill.cost)) return value;
      // It has been paid for, and so is kept. But a budget that cannot count must not go on.
      const given =
        bill.cost instanceof Error ? `threw ${messageOf(bill.cost)}` : `gave ${String(bill.cost)}`;
      throw fatal(new Error(`${placeOf(step)}: "cost" must give a number, 0 or more, but ${given}`));
    });
  }

  onFailed(failure: Failure, next: "retried" | "failed" | "abandoned"): void {
    const { operator, state, needs } = this.#site;
    const { cause } = failure;
    const namesItself = cause instanceof Error && cause.message.startsWith(placeOf(this.#place.step));
    if (next === "failed" && typeof cause === "object" && cause !== null && !namesItself)
      failedSteps.set(cause, this.#place.step);
    this.#teller.ended({ ...failure, operator, state });
    if (next === "retried") return;
    const hasFailed = next === "failed" && !isFatal(cause);
    if (hasFailed) void Promise.resolve(needs.ledger.countFailure(this.#place.step)).catch(() => {});
    this.#tellEnd(hasFailed ? "failed" : "abandoned", hasFailed ? failure : undefined);
  }

  #take(): Awaitable<Taken> {
    const { operator, state, attempt, needs } = this.#site;
    const { record, maxAge } = this.#call.rules;
    const { row } = this.#place;
    // Among equal calls only: a snippet that runs again may make the others in another order.
    const number = needs.hasJournal && this.#site.nextNumber(`${record.name} ${this.#call.argument}`, row);
    const iterations = state?.path().map(({ iteration }) => iteration) ?? [];
    if (needs.reporter.events.observed) {
      this.#started = { type: "callStarted", ...this.#teller.placeIn(state), ...this.#place };
      needs.reporter.events.next(this.#started);
    }
    return needs.ledger.take(record, {
      step: record.name,
      version: record.version,
      argument: this.#call.argument,
      place: JSON.stringify([operator, iterations, row, number]),
      attempt: attempt.number,
      iteration: iterations[0],
      maxAge,
    });
  }

  #settle({ cost }: { cost: unknown }): number {
    this.#bill = undefined;
    this.#spent += isCost(cost) ? cost : 0;
    return isCost(cost) ? cost : 0;
  }

  #tellEnd(outcome: (RunEvent & { type: "callEnded" })["outcome"], failure?: Failure): void {
    const { operator, state, needs } = this.#site;
    if (!this.#started) return;
    this.#started = undefined;
    const place = { ...this.#teller.placeIn(state), ...this.#place };
    const error = failure && this.#teller.errorOf({ ...failure, operator, state });
    needs.reporter.events.next({ type: "callEnded", ...place, outcome, cost: this.#spent, ...error });
  }
}

function isCost(cost: unknown): cost is number {
  return typeof cost === "number" && cost >= 0 && cost < Infinity;
}
