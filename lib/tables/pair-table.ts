import { claimMemory } from "./claim-memory.ts";

const SMALL = 8191;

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
    for (let slot = hashOf(a, b) >>> Math.clz32(mask); ; slot = (slot + 1) & mask) {
      const at = 3 * slot;
      if (slots[at + 2] === 0) {
        if (fresh < 0) return fresh;
        slots[at] = a;
        slots[at + 1] = b;
        slots[at + 2] = fresh + 1;
        // Collisions cost more than memory while the table is small.
        if (++this.#size * (mask > 3 && mask < SMALL ? 8 : 2) > mask + 1) this.#grow();
        return fresh;
      }
      if (slots[at] === a && slots[at + 1] === b) return slots[at + 2]! - 1;
    }
  }

  #grow(): void {
    const old = this.#slots;
    claimMemory(2 * old.byteLength);
    this.#slots = new Int32Array(old.length * (this.#mask < SMALL ? 8 : 2));
    this.#mask = this.#slots.length / 3 - 1;
    this.#size = 0;
    for (let at = 0; at < old.length; at += 3)
      if (old[at + 2] !== 0) this.idOf(old[at]!, old[at + 1]!, old[at + 2]! - 1);
  }
}

/** Its high bits depend on every bit of the pair. */
export function hashOf(a: number, b: number): number {
  const mixed = Math.imul(a, 0x85ebca6b) ^ b;
  return Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1);
}
