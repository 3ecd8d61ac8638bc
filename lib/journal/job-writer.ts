// The writes of one turn of a job. Those that come together share a transaction, and none gets past the fence.
import { setImmediate } from "node:timers";
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import { type Database, execute, one, type Work } from "./database.ts";
import type { JobRow } from "./job-row.ts";

/** So that no transaction keeps other processes out for long. */
const MOST_AT_ONCE = 512;
/** Milliseconds after a transaction in which results wait for company. Later, the next snippet may well be slow too. */
const GATHERING = 5;

/** What other processes may have changed. */
export type News = Pick<JobRow, "status" | "answers">;

interface Write {
  readonly work: (news: News) => Work<unknown>;
  /** Of a result that it keeps. */
  readonly cost: number | undefined;
}

interface Queued extends Write {
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
}

export class JobWriter {
  readonly #queue: Queued[] = [];
  #isScheduled = false;
  #isWriting = false;
  #wroteAt = 0;

  /** `onNews` hears of each transaction before those who wait for it do. `fence` may refuse more. */
  constructor(
    readonly database: Database,
    readonly job: Pick<JobRow, "id" | "name" | "turn">,
    readonly onNews: (news: News) => void,
    readonly fence?: () => Work<void>,
  ) {}

  write<T>(work: (news: News) => Work<T>, cost?: number): Awaitable<T> {
    if (this.database.isInMemory) return andThen(this.#transact([{ work, cost }]), ([result]) => result as T);
    return new Promise<T>((resolve, reject) => {
      this.#queue.push({ work, cost, resolve, reject });
      if (cost !== undefined && performance.now() - this.#wroteAt > GATHERING) void this.#flush();
      else this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      void this.#flush();
    });
  }

  async #flush(): Promise<void> {
    if (this.#isWriting || this.#queue.length === 0) return;
    const batch = this.#queue.splice(0, MOST_AT_ONCE);
    this.#isWriting = true;
    try {
      const written = this.#transact(batch);
      const results = Array.isArray(written) ? written : await written;
      batch.forEach(({ resolve }, index) => resolve(results[index] as never));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    this.#isWriting = false;
    this.#wroteAt = performance.now();
    if (this.#queue.length > 0) this.#schedule();
  }

  #transact(batch: readonly Write[]): Awaitable<unknown[]> {
    return andThen(
      this.database.write(() => this.#fenced(batch)),
      ({ news, results }) => {
        this.onNews(news);
        return results;
      },
    );
  }

  *#fenced(batch: readonly Write[]): Work<{ news: News; results: unknown[] }> {
    const { id, name, turn } = this.job;
    const news = yield* one<News & Pick<JobRow, "deaths">>(
      "select status, answers, deaths from jobs where id = $1 and turn = $2 for update",
      id,
      turn,
    );
    if (!news) throw new LostError(`the job ${JSON.stringify(name)} has been taken from this run by another`);
    if (this.fence) yield* this.fence();
    const kept = batch.filter(({ cost }) => cost !== undefined);
    const cost = kept.reduce((sum, write) => sum + write.cost!, 0);
    if (cost !== 0 || (kept.length > 0 && news.deaths > 0))
      yield* execute("update jobs set cost = cost + $2, deaths = 0 where id = $1", id, cost);
    const results: unknown[] = [];
    for (const { work } of batch) results.push(yield* work(news));
    return { news, results };
  }
}

export class LostError extends Error {}
