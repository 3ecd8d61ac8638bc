import type { Data } from "apache-arrow";
import { blankSecrets } from "../validation/blank.ts";
import { cellReader } from "./cell-reader.ts";
import { FEW, viewOf } from "./column-layout.ts";
import { sameType, TEXT } from "./column-types.ts";

const decoder = new TextDecoder();
const DECODED_AT_ONCE = 1 << 24;
/** Well below what a `Map` can hold. */
const MOST_KEPT = 1 << 22;

/** Finds texts that look alike and are not equal, such as Liège with è as one character and as two. */
export class Spellings {
  /** The first such pair, in words. */
  twins: string | undefined;
  /** Texts in the composed form have no twins among themselves, so they wait here until another form comes. */
  #composed: Data[] = [];
  /** From then on, the first spelling of each composed form. */
  #known: Map<string, string> | undefined;

  /** Compares a plain column's texts with those learned before and, if it `learns`, with each other. */
  add(column: Data, learns: boolean): void {
    if (this.twins !== undefined || !sameType(column.type, TEXT) || isAscii(column)) return;
    if (!this.#known && isComposed(column)) {
      if (learns) this.#composed.push(column);
      return;
    }
    this.#compare(column, this.#index(), learns);
  }

  /** A pair of which each has learned one. */
  twinsWith(other: Spellings): string | undefined {
    if (!this.#known && !other.#known) return undefined;
    const [few, many] = [this.#index(), other.#index()].toSorted((a, b) => a.size - b.size);
    for (const [composed, text] of few!) {
      const second = many!.get(composed) ?? text;
      if (second !== text) return describeTwins(text, second);
    }
    return undefined;
  }

  #index(): Map<string, string> {
    this.#known ??= new Map();
    for (const waiting of this.#composed.splice(0)) this.#compare(waiting, this.#known, true);
    return this.#known;
  }

  #compare(column: Data, known: Map<string, string>, learns: boolean): void {
    const read = cellReader(column);
    for (let i = 0; i < column.length && this.twins === undefined; i++) {
      const text = (read(i) ?? "") as string;
      const composed = text.normalize();
      const first = known.get(composed);
      if (first === undefined) {
        if (learns && known.size < MOST_KEPT) known.set(composed, text);
      } else if (first !== text) this.twins = describeTwins(first, text);
    }
  }
}

function describeTwins(a: string, b: string): string {
  return (
    `two spellings of ${JSON.stringify(blankSecrets(a).normalize().slice(0, 60))} differ only in Unicode normalization ` +
    `(${escaped(a)} and ${escaped(b)}), so they are not equal.`
  );
}

export function isAscii({ values, valueOffsets, length }: Data): boolean {
  const bytes = values as Uint8Array;
  const end = valueOffsets[length] as number;
  let at = valueOffsets[0] as number;
  if (end - at > 4 * FEW)
    for (const words = viewOf(bytes); at + 4 <= end; at += 4)
      if (words.getInt32(at) & 0x8080_8080) return false;
  for (; at < end; at++) if (bytes[at]! > 0x7f) return false;
  return true;
}

/** Every piece of a composed text is composed, so many cells are tested at once. */
function isComposed({ values, valueOffsets, length }: Data): boolean {
  const offsets = valueOffsets as Int32Array;
  for (let start = 0, end = 0; start < length; start = end) {
    do end++;
    while (end < length && offsets[end]! - offsets[start]! < DECODED_AT_ONCE);
    const text = decoder.decode((values as Uint8Array).subarray(offsets[start], offsets[end]));
    if (text !== text.normalize()) return false;
  }
  return true;
}

function escaped(text: string): string {
  return JSON.stringify(blankSecrets(text).slice(0, 60)).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
