/** In milliseconds: what a short run may spend on marks. A long one spends this share of its time. */
const ALLOWANCE = 30;
const SHARE = 0.02;

/** About what a mark takes, in milliseconds. Small ones have a fixed price, so a busy machine never marks less. */
const PRICE = { mark: 0.03, pythonLoop: 0.1, character: 5e-5 };
const SMALL_CHARACTERS = 4096;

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

  spend(began: number, ended: number, size: { pythonLoops: number; characters: number }): void {
    const took = ended - began;
    const fixed = PRICE.mark + size.pythonLoops * PRICE.pythonLoop + size.characters * PRICE.character;
    const price = size.characters > SMALL_CHARACTERS ? Math.max(fixed, took) : fixed;
    // A mark's own time earns nothing, or slow marks would pay for one another.
    this.#paidAt = Math.max(this.#paidAt, began) + took + price / SHARE;
  }
}
