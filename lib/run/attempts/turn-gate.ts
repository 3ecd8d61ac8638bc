// The gate of a rate, of quotas and of the budget: an attempt waits here for its turn in the run's ledger.
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { Clock } from "../../../actors/clock.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { Wait } from "../../../actors/schedule.ts";
import type { Leaving, Ledger, Turn } from "../../steps/ledger.ts";
import type { Share } from "../../steps/quota.ts";
import type { Node } from "../../workflow/graph.ts";

export interface TurnNeeds {
  readonly ledger: Ledger;
  readonly clock: Clock;
}

/** An operator's `rate` is a quota of its run. Turns at an interpreter are counted apart. */
export function rateOf({ id, policy }: Node, kind: "rate" | "turn"): Share[] {
  return policy?.rate ? [{ limits: { ...policy.rate, id: `${kind} ${id}` }, isCopy: true, weight: 1 }] : [];
}

export class TurnGate {
  readonly #needs: TurnNeeds;
  readonly #shares: readonly Share[];
  readonly #isCall: boolean;
  #turn: Awaitable<Turn> | undefined;
  #reached: (() => Awaitable<Wait | "park" | undefined>) | undefined;

  constructor(needs: TurnNeeds, shares: readonly Share[], isCall: boolean) {
    this.#needs = needs;
    this.#shares = shares;
    this.#isCall = isCall;
  }

  /** Gives `park` once the budget is spent. A call holds its turn until `leave`. */
  pass(): Awaitable<Wait | "park" | undefined> {
    if (this.#reached) return this.#reached();
    const turn = (this.#turn = this.#needs.ledger.enter(this.#shares, this.#isCall));
    return andThen(turn, ({ number, verdict }) => {
      if (this.#turn !== turn) return undefined;
      if (verdict !== "wait") return this.#follow(number, verdict);
      return { reason: this.#isCall ? "quota" : "rate", until: this.#reach(number, turn) };
    });
  }

  leave(leaving: Leaving = { unused: true }): Awaitable<void> {
    const turn = this.#turn;
    this.#turn = this.#reached = undefined;
    return turn && andThen(turn, ({ number }) => this.#needs.ledger.leave(number, leaving));
  }

  /** Where nothing waits for it. A ledger that has failed fails the next call too. */
  drop(leaving?: Leaving): void {
    this.leave(leaving)?.then(undefined, () => {});
  }

  async #reach(number: number, turn: Awaitable<Turn>): Promise<void> {
    let reached: TurnGate["pass"];
    try {
      const verdict = await this.#needs.ledger.reach(number);
      reached = () => this.#follow(number, verdict);
    } catch (error) {
      reached = () => Promise.reject(fatal(error));
    }
    if (this.#turn === turn) this.#reached = reached;
  }

  #follow(number: number, verdict: "go" | "spent"): "park" | undefined {
    if (verdict === "spent") return (this.drop(), "park");
    if (!this.#isCall) this.drop({});
    else if (this.#shares.length > 0) this.#needs.ledger.begin(number);
    return undefined;
  }
}
