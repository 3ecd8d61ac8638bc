// The book of a run without a journal. It lives in memory, and a store keeps its changes as a list of texts.
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { KeptQuestion } from "../../steps/journal.ts";
import type { Asking } from "./asking.ts";
import { type Book, type Found, isOpen } from "./book.ts";
import { EarlierAnswers, type EarlierRecord } from "./earlier-answers.ts";
import { tokenOf } from "./token.ts";

type Entry = Omit<Found, "isWithdrawn"> & { readonly id: string };

/** Says that every question after it is in the list. Stores of format 2 kept only answers. */
const HEAD = "{}";

export class StoredBook implements Book {
  /** Each an entry, or what has changed in one. */
  readonly saved: string[] = [];
  readonly earlier = new EarlierAnswers();
  /** Makes all of `saved` last. */
  keep: (() => Promise<void>) | undefined;
  readonly #entries = new Map<string, Entry>();
  /** By id: its tokens, the one that was put last at the end. */
  readonly #tokens = new Map<string, string[]>();
  #flushed = 0;
  #underWay: Promise<void> | undefined;
  #next: Promise<void> | undefined;

  restore(texts: readonly string[]): void {
    for (const text of texts) {
      this.saved.push(text);
      const record = JSON.parse(text) as Entry | EarlierRecord;
      if (Array.isArray(record)) this.earlier.restore(record);
      else if (text !== HEAD) this.#apply(record);
    }
    this.#flushed = this.saved.length;
  }

  /** False if it has been begun before. */
  begin(): boolean {
    if (this.saved.includes(HEAD)) return false;
    this.saved.push(HEAD);
    return true;
  }

  ask(token: string, asking: Asking): KeptQuestion {
    const { id, columns, timeout } = asking;
    const known = this.#entries.get(token);
    if (known) return this.#tokens.get(id)!.at(-1) === token || !isOpen(known) ? known : this.#write(known);
    const askedAt = Date.now();
    const expiresAt = timeout === undefined ? undefined : askedAt + timeout;
    const shown = (asking.attempt ?? 1) > 1 ? tokenOf(asking, undefined) : token;
    return this.#write({
      token,
      id,
      columns,
      shown,
      askedAt,
      expiresAt,
      answer: undefined,
      isExpired: false,
    });
  }

  settle(token: string, answer: string | undefined): KeptQuestion {
    const entry = this.#entries.get(token)!;
    if (!isOpen(entry)) return entry;
    const isLate = answer === undefined || Date.now() >= (entry.expiresAt ?? Infinity);
    return this.#write(isLate ? { token, isExpired: true } : { token, answer });
  }

  /** A question is withdrawn by a later one in its place. */
  find(name: string): Found[] {
    return (this.#entries.has(name) ? [name] : [...new Set(this.#tokens.get(name))]).map((token) => {
      const entry = this.#entries.get(token)!;
      return { ...entry, isWithdrawn: isOpen(entry) && this.#tokens.get(entry.id)!.at(-1) !== token };
    });
  }

  /** Those who come while the store is writing share its next write. */
  flush(): Awaitable<void> {
    if (!this.keep || this.#flushed === this.saved.length) return this.#underWay;
    return (this.#next ??= Promise.resolve(this.#underWay).then(() => {
      [this.#flushed, this.#next] = [this.saved.length, undefined];
      return (this.#underWay = this.keep?.());
    }));
  }

  #write(change: Partial<Entry> & Pick<Entry, "token">): Entry {
    if (this.keep) this.saved.push(JSON.stringify(change));
    return this.#apply(change);
  }

  #apply(change: Partial<Entry> & Pick<Entry, "token">): Entry {
    const { token, id } = change;
    const entry = { ...this.#entries.get(token), ...change } as Entry;
    this.#entries.set(token, entry);
    if (id !== undefined) this.#tokens.set(id, [...(this.#tokens.get(id) ?? []), token]);
    return entry;
  }
}
