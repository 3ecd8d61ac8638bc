const HALF = 2 ** 24;
const MULTIPLIER = 0x5_de_ec_e6_6dn;
const MULTIPLIER_HIGH = 0x5_de;
const MULTIPLIER_LOW = 0xec_e6_6d;
const INCREMENT = 11;

/** The numbers of `java.util.Random`. Its 48 bits are kept in two halves, whose products a float holds exactly. */
export class JavaRandom {
  #high: number;
  #low: number;

  constructor(seed: bigint) {
    const state = Number(BigInt.asUintN(48, seed ^ MULTIPLIER));
    this.#high = Math.floor(state / HALF);
    this.#low = state % HALF;
  }

  /** `nextInt(100)`. It draws again above the last whole hundred, which would favour small numbers. */
  nextPercent(): number {
    for (;;) {
      const bits = this.#next(31);
      if (bits - (bits % 100) + 100 <= 2 ** 31) return bits % 100;
    }
  }

  nextDouble(): number {
    return (this.#next(26) * 2 ** 27 + this.#next(27)) / 2 ** 53;
  }

  #next(bits: number): number {
    const low = this.#low * MULTIPLIER_LOW + INCREMENT;
    this.#high = (this.#high * MULTIPLIER_LOW + this.#low * MULTIPLIER_HIGH + Math.floor(low / HALF)) % HALF;
    this.#low = low % HALF;
    return Math.floor((this.#high * HALF + this.#low) / 2 ** (48 - bits));
  }
}
