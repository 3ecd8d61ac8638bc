// A journal in a file, or in memory. SQLite does the locking and the recovery.
import { closeSync, mkdirSync, openSync, realpathSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "libsql";
import type { Awaitable } from "../../actors/awaitable.ts";
import { fileError } from "../files/file-error.ts";
import type { Database, Query, Work } from "./database.ts";
import { closedError, refusal } from "./errors.ts";
import { FORMAT, migrationFrom } from "./schema.ts";
import { syncSoon } from "./sync-soon.ts";

/** "DSgn" */
const APPLICATION = 0x4453676e;
/** Milliseconds to wait for another process's transaction. */
const PATIENCE = 60_000;
/** A file up to this size is checked whole when it is opened. Damage in a larger one is found when it is read. */
const CHECKED_BYTES = 32 * 2 ** 20;

export class SqliteDatabase implements Database {
  readonly isInMemory: boolean;
  readonly now = Date.now;
  readonly #path: string;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #connection: Sqlite.Database | undefined;
  #isReady = false;
  #isClosed = false;
  /** The write-ahead log. It alone is opened here: closing any descriptor of the others would drop SQLite's locks. */
  #log: { readonly path: string; readonly onWrite: () => void } | undefined;

  constructor(readonly name: string) {
    this.isInMemory = name === ":memory:";
    // Absolute, or libsql would take some names for addresses.
    this.#path = this.isInMemory ? name : resolve(name);
  }

  read<T>(work: () => Work<T>): Awaitable<T> {
    return this.#whenFree(() => this.#perform(work()));
  }

  write<T>(work: () => Work<T>): Awaitable<T> {
    return this.#whenFree(() => {
      const result = this.#inTransaction(() => this.#perform(work()));
      this.#log?.onWrite();
      return result;
    });
  }

  async sync(): Promise<void> {
    if (!this.#log) return;
    const log = await open(this.#log.path, "r+");
    await log.datasync().finally(() => log.close());
  }

  close(): void {
    this.#isClosed = true;
    this.#disconnect();
  }

  #disconnect(): void {
    try {
      // libsql lets go of the file only once its statements are collected. A copy of it is to be whole before that.
      if (this.#log) this.#connection?.exec("pragma wal_checkpoint(truncate)");
    } finally {
      this.#statements.clear();
      this.#connection?.close();
      this.#connection = this.#log = undefined;
      this.#isReady = false;
    }
  }

  /** SQLite's own waiting would hold up the whole thread. */
  #whenFree<T>(work: () => T, deadline?: number): Awaitable<T> {
    try {
      if (!this.#isReady) this.#open();
      return work();
    } catch (error) {
      const until = deadline ?? performance.now() + PATIENCE;
      if (isBusy(error) && performance.now() < until) return sleep(2).then(() => this.#whenFree(work, until));
      if (!this.#isReady) this.#disconnect();
      throw this.#worded(error);
    }
  }

  #inTransaction<T>(work: () => T): T {
    this.#statement("begin immediate").run([]);
    try {
      const result = work();
      this.#statement("commit").run([]);
      return result;
    } catch (error) {
      if (this.#connection?.inTransaction) this.#connection.exec("rollback");
      // libsql does not reset a statement that has failed.
      this.#statements.clear();
      throw error;
    }
  }

  #perform<T>(work: Work<T>): T {
    let step = work.next();
    while (!step.done) step = work.next(this.#query(step.value));
    return step.value;
  }

  #query({ sql, values, gives }: Query): unknown {
    const statement = this.#statement(sql);
    if (gives === "nothing") return statement.run(values);
    return gives === "one" ? statement.get(values) : statement.all(values);
  }

  #statement(sql: string): Sqlite.Statement {
    const known = this.#statements.get(sql);
    if (known) return known;
    // A transaction has locked the whole file already.
    const statement = this.#connection!.prepare(sql.replaceAll("$", "?").replace(/ for update$/, ""));
    this.#statements.set(sql, statement);
    return statement;
  }

  #open(): void {
    if (this.#isClosed) throw closedError(this.name);
    const bytes = this.isInMemory ? 0 : createPrivately(this.#path, this.name);
    const connection = (this.#connection ??= new Sqlite(this.#path));
    const migration = this.#migration();
    if (bytes <= CHECKED_BYTES) {
      const { quick_check: verdict } = this.#statement("pragma quick_check(1)").get([]) as Record<
        string,
        string
      >;
      if (verdict !== "ok") throw Object.assign(new Error(verdict), { code: "SQLITE_CORRUPT" });
    }
    // Rare checkpoints write a page once that many calls have changed.
    connection.exec(`pragma journal_mode = wal; pragma synchronous = normal; pragma wal_autocheckpoint = 8000;
      pragma journal_size_limit = ${64 * 2 ** 20}; pragma cache_size = -16000`);
    if (migration) {
      // Asked again, since another process may have been first.
      const stamp = `pragma application_id = ${APPLICATION}; pragma user_version = ${FORMAT}`;
      this.#inTransaction(() => connection.exec(this.#migration() + stamp));
    }
    const path = this.isInMemory ? undefined : `${realpathSync(this.#path)}-wal`;
    if (path) this.#log = { path, onWrite: syncSoon(path) };
    this.#isReady = true;
  }

  #migration(): string {
    const { application, format, tables } = this.#statement(
      `select application_id as application, user_version as format, (select count(*) from sqlite_schema) as tables
       from pragma_application_id, pragma_user_version`,
    ).get([]) as { application: number; format: number; tables: number };
    if (application !== APPLICATION && (application !== 0 || format !== 0 || tables > 0))
      throw refusal(`"${this.name}" is another program's database, not a journal`);
    return migrationFrom(format, this.name, "integer primary key autoincrement");
  }

  #worded(error: unknown): unknown {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("SQLITE_")) return error;
    const journal = `the journal "${this.name}"`;
    const words =
      code === "SQLITE_NOTADB"
        ? `"${this.name}" is not a journal`
        : code.startsWith("SQLITE_CORRUPT")
          ? `${journal} is damaged: ${message}`
          : `cannot use ${journal}: ${isBusy(error) ? "another process has kept it locked for a minute" : message}`;
    return this.#isReady ? new Error(words, { cause: error }) : refusal(words);
  }
}

function isBusy(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code?.startsWith("SQLITE_BUSY") ?? false;
}

/** Gives the file's size. SQLite gives the files beside it the same mode. */
function createPrivately(path: string, name: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const found = statSync(path, { throwIfNoEntry: false });
    if (found?.isFile()) return found.size;
    closeSync(openSync(path, "a", 0o600));
    return 0;
  } catch (error) {
    throw refusal(fileError("write", name, error).message);
  }
}
