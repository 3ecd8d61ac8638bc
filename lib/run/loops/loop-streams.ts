// The readers of one loop's rows, each with a short queue of its own.
import type { RecordBatch, Table } from "apache-arrow";
import { tableOf } from "../../tables/table-of.ts";
import type { IterationPath } from "./iteration.ts";

export interface Streamed {
  /** From 0, within its entry into the loop. */
  readonly iteration: number;
  /** The iterations of the loops around it, if there are any. */
  readonly outer?: IterationPath;
  readonly table: Table;
}

export interface Passing {
  readonly iteration: number;
  readonly outer: IterationPath | undefined;
  readonly rows: readonly RecordBatch[];
}

type Rows = () => readonly RecordBatch[];

/** How many iterations a loop may be ahead of a reader. */
const AHEAD = 4;

interface Reader {
  readonly ordered: boolean;
  /** An iteration stays until the reader asks for the next. A set, for its cheap removal from the front. */
  readonly queue: Set<Streamed>;
  /** One that has not asked yet holds nothing back, so that the result can be awaited first. */
  started: boolean;
  wake?: (() => void) | undefined;
  ending?: { readonly error?: unknown };
}

export class LoopStreams {
  /** In a lane: stands for the readers. */
  relay: ((passing: Passing, isInOrder: boolean) => void) | undefined;
  readonly #readers = new Set<Reader>();
  /** Iterations that unordered readers have had ahead of their turn. */
  readonly #early = new Map<string, Streamed | undefined>();
  readonly #onLeave: () => void;
  #room: { readonly promise: Promise<void>; readonly open: () => void } | undefined;
  #missed = false;
  #ending: Reader["ending"];

  /** `onLeave` is told when a reader leaves before the end. */
  constructor(onLeave: () => void) {
    this.#onLeave = onLeave;
  }

  get isRead(): boolean {
    return this.#readers.size > 0 || this.relay !== undefined;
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
      return: () => {
        if (!reader.ending) this.#onLeave();
        this.#drop(reader);
        return items.return();
      },
      [Symbol.asyncIterator]: () => iterator,
    };
    return iterator;
  }

  /** Its iterations are about to run in lanes, which keep rows only for the readers that there are now. */
  enterLanes(): void {
    this.#missed ||= !this.isRead;
  }

  /** A lane has finished this iteration, perhaps before its turn. It may say so more than once. */
  finished(iteration: number, rows: Rows, outer?: IterationPath): void {
    this.relay?.({ iteration, outer, rows: rows() }, false);
    if (!this.isRead || ![...this.#readers].some(({ ordered }) => !ordered)) return;
    const key = keyOf(iteration, outer);
    if (!this.#early.has(key))
      this.#early.set(
        key,
        this.#give(iteration, rows, outer, ({ ordered }) => !ordered),
      );
  }

  /** Loop End has taken this iteration. */
  ended(iteration: number, rows: Rows, outer?: IterationPath): void {
    this.#missed = true;
    if (!this.isRead) return;
    this.relay?.({ iteration, outer, rows: rows() }, true);
    const wasEarly = this.#early.delete(keyOf(iteration, outer));
    this.#give(iteration, rows, outer, ({ ordered }) => ordered || !wasEarly);
  }

  /** A promise while some reader is too far behind. Ask again when it settles. */
  backlog(): Promise<void> | undefined {
    return this.#while(({ queue }) => queue.size >= AHEAD);
  }

  /** Whether some reader, begun or not, has yet to take an iteration that Loop End has passed. */
  get isOwed(): boolean {
    return [...this.#readers].some(this.#isOwed);
  }

  /** A promise while that holds for a reader that has begun. Ask again when it settles. */
  unread(): Promise<void> | undefined {
    return this.#while(this.#isOwed);
  }

  /** Readers get what is queued, and then the error if there is one. */
  end(ending: { readonly error?: unknown }): void {
    this.#ending ??= ending;
    for (const reader of this.#readers) {
      reader.ending ??= ending;
      reader.wake?.();
    }
  }

  readonly #isOwed = ({ queue }: Reader): boolean => {
    for (const item of queue) if (this.#early.get(keyOf(item.iteration, item.outer)) !== item) return true;
    return false;
  };

  #while(isBehind: (reader: Reader) => boolean): Promise<void> | undefined {
    if (!this.isRead || ![...this.#readers].some((reader) => reader.started && isBehind(reader)))
      return undefined;
    let open!: () => void;
    this.#room ??= { promise: new Promise((resolve) => (open = resolve)), open };
    return this.#room.promise;
  }

  #give(
    iteration: number,
    rows: Rows,
    outer: IterationPath | undefined,
    wants: (reader: Reader) => boolean,
  ): Streamed | undefined {
    let item: Streamed | undefined;
    for (const reader of this.#readers) {
      if (reader.ending || !wants(reader)) continue;
      reader.queue.add((item ??= { iteration, ...(outer && { outer }), table: tableOf(rows()) }));
      reader.wake?.();
    }
    return item;
  }

  async *#itemsOf(reader: Reader): AsyncGenerator<Streamed, void> {
    reader.started = true;
    for (;;) {
      for (const item of reader.queue) {
        yield item;
        reader.queue.delete(item);
        this.#makeRoom();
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

function keyOf(iteration: number, outer: IterationPath = []): string {
  return [...outer.map((each) => each.iteration), iteration].join();
}
