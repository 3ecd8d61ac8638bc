// One DuckDB in memory for all of a run's operators. In a browser, database.browser.ts stands in for it.
import { availableParallelism } from "node:os";
import type * as bindings from "@duckdb/node-bindings";
import type { RecordBatch } from "apache-arrow";
import { duckdb } from "./duckdb.ts";
import { LoadedTables } from "./loaded-tables.ts";
import { openDatabase } from "./open-database.ts";
import { type Job, Session } from "./session.ts";

export { queryProblems } from "./query-problems.ts";

export interface Databases {
  readonly serial: Database;
  readonly parallel: Database;
}

/** A run is known by the signal that ends it. */
const runs = new WeakMap<AbortSignal, Databases>();

/** A count of threads holds for a whole database, so there is one for each. Neither opens before it is used. */
export function databasesOf(run: AbortSignal): Databases {
  if (!runs.has(run))
    runs.set(run, { serial: new Database(1), parallel: new Database(availableParallelism()) });
  return runs.get(run)!;
}

export class Database {
  readonly #threads: number;
  #handle: Promise<bindings.Database> | undefined;
  readonly #tables = new LoadedTables();
  /** By operator. Each of its runs that overlap, in lanes, has a session. */
  readonly #idle = new Map<string, Session[]>();
  readonly #running = new Set<Promise<unknown>>();

  constructor(threads: number) {
    this.#threads = threads;
  }

  run(job: Job): Promise<RecordBatch[]> {
    const work = this.#run(job);
    this.#running.add(work);
    return work.finally(() => this.#running.delete(work));
  }

  async #run(job: Job): Promise<RecordBatch[]> {
    job.context.signal.throwIfAborted();
    const idle = this.#idle.get(job.context.id) ?? [];
    this.#idle.set(job.context.id, idle);
    this.#handle ??= openDatabase(this.#threads);
    const session = idle.pop() ?? new Session(await duckdb.connect(await this.#handle), this.#tables);
    try {
      return await session.run(job);
    } finally {
      idle.push(session);
    }
  }

  /** Each of its operators calls this, once the run has ended. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#running);
    for (const sessions of this.#idle.values()) for (const session of sessions.splice(0)) session.close();
    const handle = this.#handle;
    this.#handle = undefined;
    await handle?.then(duckdb.close_sync, () => {});
  }
}
