// The readers of one loop's rows, each with a short queue of its own.
import type { RecordBatch, Table } from "apache-arrow";
import { tableOf } from "../../tables/table-of.ts";

export interface Streamed {
  /** From 0, within its entry into the loop. */
  readonly iteration: number;
  readonly table: Table;
}

/** How many iterations a loop may be ahead of a reader. */
const AHEAD = 4;

interface Reader {
  readonly ordered: boolean;
  /** A set, for its cheap removal from the front. */
  readonly queue: Set<Streamed>;
  /** One that has not asked yet holds nothing back, so that the result can be awaited first. */
  started: boolean;
  wake?: (() => void) | undefined;
  ending?: { readonly error?: unknown };
}

export class LoopStreams {
  readonly #readers = new Set<Reader>();
  /** Iterations that unordered readers have had ahead of their turn. */
  readonly #early = new Set<number>();
  #room: { readonly promise: Promise<void>; readonly open: () => void } | undefined;
  #missed = false;
  #ending: Reader["ending"];

  get isRead(): boolean {
    return this.#readers.size > 0;
  }

  read(ordered: boolean): AsyncIterableIterator<Streamed> {
    if (this.#missed)
      throw new Error("the loop has already given rows; ask for its stream right after start()");
    const reader: Reader = {
      ordered,
      queue: new Set(),
      started: false,
      ...(this.#ending && { ending: this.#ending }),
    };
    this.#readers.add(reader);
    const items = this.#itemsOf(reader);
    const iterator: AsyncIterableIterator<Streamed> = {
      next: () => items.next(),
      // A generator's own `return` would wait for the row that it is waiting for.
      return: () => (this.#drop(reader), items.return()),
      [Symbol.asyncIterator]: () => iterator,
    };
    return iterator;
  }

  /** A lane has finished this iteration, perhaps before its turn. */
  finished(iteration: number, rows: () => readonly RecordBatch[]): void {
    if (![...this.#readers].some(({ ordered }) => !ordered)) return;
    this.#early.add(iteration);
    this.#give(iteration, rows, ({ ordered }) => !ordered);
  }

  /** Loop End has taken this iteration. */
  ended(iteration: number, rows: () => readonly RecordBatch[]): void {
    this.#missed = true;
    if (!this.isRead) return;
    const wasEarly = this.#early.delete(iteration);
    this.#give(iteration, rows, ({ ordered }) => ordered || !wasEarly);
  }

  /** A promise while some reader is that many iterations behind. Ask again when it settles. */
  backlog(behind = AHEAD): Promise<void> | undefined {
    if (!this.isRead || ![...this.#readers].some(({ started, queue }) => started && queue.size >= behind))
      return undefined;
    let open!: () => void;
    this.#room ??= { promise: new Promise((resolve) => (open = resolve)), open };
    return this.#room.promise;
  }

  /** Readers get what is queued, and then the error if there is one. */
  end(ending: { readonly error?: unknown }): void {
    this.#ending ??= ending;
    for (const reader of this.#readers) {
      reader.ending ??= ending;
      reader.wake?.();
    }
  }

  #give(iteration: number, rows: () => readonly RecordBatch[], wants: (reader: Reader) => boolean): void {
    let item: Streamed | undefined;
    for (const reader of this.#readers) {
      if (reader.ending || !wants(reader)) continue;
      reader.queue.add((item ??= { iteration, table: tableOf(rows()) }));
      reader.wake?.();
    }
  }

  async *#itemsOf(reader: Reader): AsyncGenerator<Streamed, void> {
    reader.started = true;
    for (;;) {
      for (const item of reader.queue) {
        reader.queue.delete(item);
        this.#makeRoom();
        yield item;
      }
      if (reader.ending) break;
      await new Promise<void>((wake) => (reader.wake = wake));
    }
    this.#drop(reader);
    if ("error" in reader.ending) throw reader.ending.error;
  }

  #drop(reader: Reader): void {
    this.#readers.delete(reader);
    reader.queue.clear();
    reader.ending ??= {};
    reader.wake?.();
    this.#makeRoom();
  }

  #makeRoom(): void {
    this.#room?.open();
    this.#room = undefined;
  }
}
