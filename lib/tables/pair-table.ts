/** A hash table from two 32-bit integers to an id. Several times quicker than a `Map`, and without its size limit. */
export class PairTable {
  /** Three words a slot: the pair, and its id plus one, which is 0 in a free slot. */
  #slots = new Int32Array(3 * 4);
  #mask = 3;
  #size = 0;

  /** The pair's id. An unknown pair gets `fresh`, and is kept unless that is -1. */
  idOf(a: number, b: number, fresh: number): number {
    const slots = this.#slots;
    const mask = this.#mask;
    for (let slot = mix(Math.imul(a, 0x9e3779b1) ^ b) & mask; ; slot = (slot + 1) & mask) {
      const at = 3 * slot;
      if (slots[at + 2] === 0) {
        if (fresh < 0) return fresh;
        slots[at] = a;
        slots[at + 1] = b;
        slots[at + 2] = fresh + 1;
        if (++this.#size * 2 > mask + 1) this.#grow();
        return fresh;
      }
      if (slots[at] === a && slots[at + 1] === b) return slots[at + 2]! - 1;
    }
  }

  #grow(): void {
    const old = this.#slots;
    const factor = this.#size < 1 << 16 ? 4 : 2;
    this.#slots = new Int32Array(old.length * factor);
    this.#mask = this.#slots.length / 3 - 1;
    this.#size = 0;
    for (let at = 0; at < old.length; at += 3)
      if (old[at + 2] !== 0) this.idOf(old[at]!, old[at + 1]!, old[at + 2]! - 1);
  }
}

/** Spreads every bit of a hash over its low bits. */
function mix(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
