import { PairTable } from "./pair-table.ts";

/** A hash table from UTF-8 bytes to an id, so that text keys are never decoded. */
export class TextTable {
  /** Up to seven bytes and their count are a pair of words, and so their own key. */
  readonly #short = new PairTable();
  /** From a hash and the count of earlier texts with that hash, to a position in `#entries`. */
  readonly #long = new PairTable();
  /** Three numbers a text: where its bytes start and end in `#bytes`, and its id. */
  readonly #entries: number[] = [];
  #bytes = new Uint8Array(64);
  #used = 0;

  /** The text's id. An unknown text gets `fresh`, and is kept unless that is -1. */
  idOf(bytes: Uint8Array, start: number, end: number, fresh: number): number {
    if (end - start > 7) return this.#idOfLong(bytes, start, end, fresh);
    let low = 0;
    let high = end - start;
    let at = start;
    for (const split = Math.min(end, start + 4); at < split; at++) low = (low << 8) | bytes[at]!;
    for (; at < end; at++) high = (high << 8) | bytes[at]!;
    return this.#short.idOf(low, high, fresh);
  }

  #idOfLong(bytes: Uint8Array, start: number, end: number, fresh: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash ^ bytes[at]!, 0x01000193) + 1) | 0;
    const entries = this.#entries;
    for (let rival = 0; ; rival++) {
      const entry = this.#long.idOf(hash, rival, fresh < 0 ? -1 : entries.length);
      if (entry < 0) return -1;
      if (entry === entries.length) return this.#keep(bytes, start, end, fresh);
      const kept = this.#bytes;
      let from = entries[entry]!;
      if (entries[entry + 1]! - from !== end - start) continue;
      let at = start;
      while (at < end && bytes[at] === kept[from++]) at++;
      if (at === end) return entries[entry + 2]!;
    }
  }

  #keep(bytes: Uint8Array, start: number, end: number, id: number): number {
    const used = this.#used + end - start;
    if (used > this.#bytes.length) {
      const grown = new Uint8Array(2 * used);
      grown.set(this.#bytes);
      this.#bytes = grown;
    }
    this.#entries.push(this.#used, used, id);
    for (let at = start; at < end; at++) this.#bytes[this.#used++] = bytes[at]!;
    return id;
  }
}
