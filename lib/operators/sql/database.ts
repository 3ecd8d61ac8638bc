// One DuckDB in memory for all of a run's operators. In a browser, database.browser.ts stands in for it.
import { availableParallelism } from "node:os";
import type * as bindings from "@duckdb/node-bindings";
import type { RecordBatch } from "apache-arrow";
import { machineMemory, outOfMemory } from "../../tables/claim-memory.ts";
import { duckdb } from "./duckdb.ts";
import { LoadedTables } from "./loaded-tables.ts";
import { openDatabase } from "./open-database.ts";
import { type Job, Session } from "./session.ts";

export { queryProblems } from "./query-problems.ts";

/** A run is known by the signal that ends it. */
const runs = new WeakMap<AbortSignal, Databases>();

export function databasesOf(run: AbortSignal): Databases {
  if (!runs.has(run)) runs.set(run, new Databases());
  return runs.get(run)!;
}

/** A count of threads and a limit on memory hold for a whole database, so there is one for each pair in use. */
export class Databases {
  readonly #all = new Map<string, Database>();

  with(parallel: boolean, memory = `${Math.floor(machineMemory() / 2 / 2 ** 20)}MiB`): Database {
    const key = `${parallel} ${memory}`;
    if (!this.#all.has(key)) this.#all.set(key, new Database(parallel ? availableParallelism() : 1, memory));
    return this.#all.get(key)!;
  }

  /** Each of its operators calls this, once the run has ended. */
  async close(): Promise<void> {
    await Promise.all(Array.from(this.#all.values(), (database) => database.close()));
  }
}

class Database {
  readonly #threads: number;
  readonly #memory: string;
  #handle: Promise<bindings.Database> | undefined;
  readonly #tables = new LoadedTables();
  /** By operator. Each of its runs that overlap, in lanes, has a session. */
  readonly #idle = new Map<string, Session[]>();
  readonly #running = new Set<Promise<unknown>>();

  constructor(threads: number, memory: string) {
    this.#threads = threads;
    this.#memory = memory;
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
    this.#handle ??= openDatabase({ threads: String(this.#threads), memory_limit: this.#memory });
    const session = idle.pop() ?? new Session(await duckdb.connect(await this.#handle), this.#tables);
    try {
      return await session.run(job);
    } catch (cause) {
      if (!(cause instanceof Error && cause.message.includes("Out of Memory Error"))) throw cause;
      // DuckDB's own advice is of settings that a query cannot change.
      throw outOfMemory(
        `The query and its tables need more than ${this.#memory}. Raise "memory", or give it fewer rows`,
      );
    } finally {
      idle.push(session);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#running);
    for (const sessions of this.#idle.values()) for (const session of sessions.splice(0)) session.close();
    const handle = this.#handle;
    this.#handle = undefined;
    await handle?.then(duckdb.close_sync, () => {});
  }
}
