// A journal in the schema `dalsegno` of a Postgres database, over one connection that is made again when it is lost.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, PoolClient, QueryResult } from "pg";
import { digestOf } from "./digest-of.ts";
import type { Database, Work } from "./database.ts";
import { closedError, refusal } from "./errors.ts";
import { FORMAT, migrationFrom } from "./schema.ts";

/** Milliseconds for which a lost connection is tried again. */
const PATIENCE = 120_000;
/** Milliseconds of silence after which a connection counts as lost. A change may copy or drop millions of rows. */
const SILENCE = { usual: 30_000, changing: 600_000 };
/** Of the advisory lock under which the schema is made: "DSgn". */
const MIGRATING = 0x4453676e;
/** The codes for a lost connection, a server that is stopping or starting, and a transaction to try again. */
const PASSING = /^(08|57P0[1235]|53300|25P03|40001|40P01)/;

/** A frozen process must not keep a job's row locked. Plans are kept, also those made while a table was empty. */
const SESSION = `set search_path = dalsegno; set idle_in_transaction_session_timeout = 5000; set enable_seqscan = off;
  set jit = off; set default_transaction_isolation = 'read committed'; set extra_float_digits = 3`;

/** What came from the server or the connection, and not from the work. */
class DatabaseFault extends Error {
  readonly isPassing: boolean;

  constructor(cause: unknown) {
    const { message, code = "", severity } = cause as { message: string; code?: string; severity?: string };
    super(message || code);
    this.isPassing = severity === undefined || PASSING.test(code);
  }
}

export class PostgresDatabase implements Database {
  readonly name: string;
  readonly isInMemory = false;
  readonly #url: string;
  /** With the number of each transaction, it tells whether a commit whose reply was lost has happened. */
  readonly #writer = randomUUID();
  readonly #statementNames = new Map<string, string>();
  #transactions = 0;
  #pool: Pool | undefined;
  #session: PoolClient | undefined;
  #last: Promise<unknown> = Promise.resolve();
  /** How far the server's clock is ahead of ours. */
  #offset = 0;
  #isReady = false;
  #isClosed = false;

  constructor(url: string) {
    // A password with an unescaped "/", "?" or "#" would be taken for a port, a path or a query.
    if (!URL.canParse(url.replace("@/", "@localhost/")) || /\/\/.*[/?#].*@/.test(url.replace(/\?\w+=.*/, "")))
      throw refusal(
        "the journal's postgres:// URL is not valid; write a password's / ? and # as %2F %3F and %23",
      );
    this.#url = url;
    this.name = url.replace(/[?#].*/, "").replace(/\/\/.*@/, "//");
  }

  now(): number {
    return Date.now() + this.#offset;
  }

  read<T>(work: () => Work<T>): Promise<T> {
    return this.#inTurn((client) => this.#perform(client, work()));
  }

  write<T>(work: () => Work<T>): Promise<T> {
    const number = ++this.#transactions;
    let result: T;
    return this.#inTurn(async (client) => {
      // It waits for an earlier try that the server is still committing.
      const [, { rowCount }] = (await send(
        client,
        `begin; insert into writers values ('${this.#writer}', ${number}, now()) on conflict (id)
         do update set last = ${number}, seen = now() where writers.last < ${number}`,
      )) as unknown as [QueryResult, QueryResult];
      if (rowCount === 1) result = await this.#perform(client, work());
      await send(client, "commit");
      return result;
    });
  }

  /** The server has each commit on disk before it replies. */
  sync(): void {}

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#last;
    // A row that stays is removed when it is old.
    if (this.#pool?.idleCount)
      await this.#pool.query("delete from writers where id = $1", [this.#writer]).catch(() => {});
    await this.#pool?.end();
  }

  #inTurn<T>(use: (client: PoolClient) => Promise<T>): Promise<T> {
    const result = this.#last.then(() => this.#persistently(use));
    this.#last = result.catch(() => {});
    return result;
  }

  async #persistently<T>(use: (client: PoolClient) => Promise<T>): Promise<T> {
    let deadline: number | undefined;
    for (let pause = 10; ; pause = Math.min(2 * pause, 500)) {
      if (this.#isClosed) throw closedError(this.name);
      try {
        return await this.#once(use);
      } catch (error) {
        if (!(error instanceof DatabaseFault)) throw error;
        const message = `cannot use the journal "${this.name}": ${error.message}`;
        // A server that has never answered is more likely misnamed than away.
        if (!this.#isReady) throw refusal(message);
        if (!error.isPassing || performance.now() > (deadline ??= performance.now() + PATIENCE))
          // oxlint-disable-next-line preserve-caught-error -- pg's errors may hold the URL
          throw new Error(message);
      }
      await sleep(pause);
    }
  }

  async #once<T>(use: (client: PoolClient) => Promise<T>): Promise<T> {
    const client = await (this.#pool ??= await poolFor(this.#url)).connect().catch(throwFault);
    let isBroken = false;
    try {
      if (client !== this.#session) await this.#beginSession(client);
      return await use(client);
    } catch (error) {
      isBroken =
        error instanceof DatabaseFault ||
        (await client.query("rollback").then(
          () => false,
          () => true,
        ));
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  async #beginSession(client: PoolClient): Promise<void> {
    // The query under way, or the next, fails with it.
    client.on("error", () => {});
    await send(client, SESSION);
    const sent = Date.now();
    const { rows } = await send(
      client,
      "select cast(extract(epoch from now()) * 1000 as double precision) as now",
    );
    const [{ now }] = rows as [{ now: number }];
    // A clock that cannot be told from ours is ours.
    this.#offset = Math.round(now - Math.min(Math.max(now, sent), Date.now()));
    if (!this.#isReady) await this.#migrate(client);
    this.#isReady = true;
    this.#session = client;
  }

  async #migrate(client: PoolClient): Promise<void> {
    await send(client, `begin; select pg_advisory_xact_lock(${MIGRATING})`);
    const found = await send(client, "select tablename from pg_tables where schemaname = 'dalsegno'");
    const tables = (found.rows as { tablename: string }[]).map(({ tablename }) => tablename);
    if (tables.length === 0) {
      // An administrator may have made the schema for a user who may not.
      const { rowCount } = await send(client, "select from pg_namespace where nspname = 'dalsegno'");
      await send(
        client,
        `${rowCount ? "" : "create schema dalsegno;"} create table journal_format as select 0 as format;
         create table writers (id uuid primary key, last bigint not null, seen timestamptz not null)`,
      );
    } else if (!tables.includes("journal_format")) {
      throw refusal(`the schema dalsegno of "${this.name}" holds another program's tables, not a journal`);
    }
    const [{ format }] = (await send(client, "select format from journal_format")).rows as [
      { format: number },
    ];
    const migration = migrationFrom(format, this.name, "integer generated always as identity primary key");
    if (migration) await send(client, `${migration} update journal_format set format = ${FORMAT}`);
    await send(client, "delete from writers where seen < now() - interval '7 days'; commit");
  }

  async #perform<T>(client: PoolClient, work: Work<T>): Promise<T> {
    let step = work.next();
    while (!step.done) {
      const { sql, values, gives } = step.value;
      if (!this.#statementNames.has(sql)) this.#statementNames.set(sql, digestOf(sql));
      const query = {
        name: this.#statementNames.get(sql)!,
        text: sql,
        values: [...values],
        query_timeout: gives === "nothing" ? SILENCE.changing : SILENCE.usual,
      };
      const { rows } = await client.query(query).catch(throwFault);
      step = work.next(gives === "one" ? rows[0] : rows);
    }
    return step.value;
  }
}

function send(client: PoolClient, sql: string): Promise<QueryResult> {
  return client.query(sql).catch(throwFault);
}

function throwFault(cause: unknown): never {
  throw new DatabaseFault(cause);
}

async function poolFor(connectionString: string): Promise<Pool> {
  const { default: pg } = await import("pg").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ERR_MODULE_NOT_FOUND"
      ? refusal("a journal in Postgres needs a driver: npm install pg")
      : error;
  });
  return new pg.Pool({
    connectionString,
    max: 1,
    allowExitOnIdle: true,
    idleTimeoutMillis: 0,
    connectionTimeoutMillis: 10_000,
    query_timeout: SILENCE.usual,
    keepAlive: true,
  }).on("error", () => {});
}
