import { claimMemory } from "./claim-memory.ts";
import { hashOf, PairTable } from "./pair-table.ts";

/** A column's bytes, read four at a time. */
export class TextBytes {
  readonly #bytes: Uint8Array;
  /** A view costs more to make than it saves on a few bytes. */
  readonly #view: DataView | undefined;
  readonly #lastWord: number;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = bytes.length > 64 ? new DataView(bytes.buffer, bytes.byteOffset, bytes.length) : undefined;
    this.#lastWord = this.#view ? bytes.length - 4 : -1;
  }

  /** The four bytes from `at`, low byte first, with zeros from `end` on. */
  word(at: number, end: number): number {
    if (at <= this.#lastWord) return this.#view!.getInt32(at, true) & MASKS[Math.min(end - at, 4) + 4]!;
    let word = 0;
    for (let i = Math.min(end, at + 4) - 1; i >= at; i--) word = (word << 8) | this.#bytes[i]!;
    return word;
  }
}

/** For -4 to 4 bytes left. */
const MASKS = Int32Array.of(0, 0, 0, 0, 0, 0xff, 0xffff, 0xff_ffff, -1);

/** A hash table from UTF-8 bytes to an id, so that text keys are never decoded. */
export class TextTable {
  /** Up to seven bytes and their count are a pair of words, and so their own key. */
  readonly #short = new PairTable();
  /** From a hash and the count of earlier texts with that hash, to a position in `#entries`. */
  readonly #long = new PairTable();
  /** For each longer text: its id, its length, and its words. */
  #entries = new Int32Array(16);
  #used = 0;

  /** The text's id. An unknown text gets `fresh`, and is kept unless that is -1. */
  idOf(bytes: TextBytes, start: number, end: number, fresh: number): number {
    if (end - start > 7) return this.#idOfLong(bytes, start, end, fresh);
    return this.#short.idOf(
      bytes.word(start, end),
      bytes.word(start + 4, end) | ((end - start) << 24),
      fresh,
    );
  }

  #idOfLong(bytes: TextBytes, start: number, end: number, fresh: number): number {
    // The text is written after the last entry, where it stays if it is new.
    const next = this.#used;
    const size = 2 + ((end - start + 3) >> 2);
    const entries = next + size <= this.#entries.length ? this.#entries : this.#grow(next + size);
    let hash = (entries[next + 1] = end - start);
    for (let w = 2, at = start; w < size; w++, at += 4)
      hash = hashOf(hash, (entries[next + w] = bytes.word(at, end)));
    for (let rival = 0; ; rival++) {
      const entry = this.#long.idOf(hash, rival, fresh < 0 ? -1 : next);
      if (entry < 0) return -1;
      if (entry === next) {
        this.#used += size;
        return (entries[next] = fresh);
      }
      let w = 1;
      while (w < size && entries[entry + w] === entries[next + w]) w++;
      if (w === size) return entries[entry]!;
    }
  }

  #grow(length: number): Int32Array {
    claimMemory(8 * length);
    const grown = new Int32Array(2 * length);
    grown.set(this.#entries);
    return (this.#entries = grown);
  }
}
