/** In milliseconds: what a short run may spend on marks. A long one spends this share of its time. */
const ALLOWANCE = 30;
const SHARE = 0.05;

/** About what a mark takes, in milliseconds. They are fixed, so that a busy machine never marks less. */
const PRICE = { mark: 0.03, pythonLoop: 0.1, character: 2e-5 };

/**
 * A mark saves the variables, which can cost more than a quick iteration does. Slow iterations, which are the
 * ones worth keeping, earn their marks by the time they take.
 */
export class MarkBudget {
  /** The time at which all marks so far are paid for. */
  #paidAt = -Infinity;

  allows(now: number): boolean {
    return this.#paidAt <= now + ALLOWANCE / SHARE;
  }

  spend(now: number, { pythonLoops, characters }: { pythonLoops: number; characters: number }): void {
    const price = PRICE.mark + pythonLoops * PRICE.pythonLoop + characters * PRICE.character;
    this.#paidAt = Math.max(this.#paidAt, now) + price / SHARE;
  }
}
