// All that the journal needs of a database. Its logic is written once, as generators that yield SQL which SQLite and
// Postgres both understand, so that it runs synchronously on the one and over a connection on the other.
import type { Awaitable } from "../../actors/awaitable.ts";

export type Cell = string | number | null;

export interface Query {
  /** With `$1`, `$2` and so on for the values. */
  readonly sql: string;
  readonly values: readonly Cell[];
  readonly gives: "nothing" | "one" | "all";
}

export type Work<T> = Generator<Query, T, unknown>;

/** Work may be begun again when the database is busy or its connection is lost, so it has no other effects. */
export interface Database {
  /** For messages. It holds no password. */
  readonly name: string;
  /** No other process can reach it, so nothing is polled or waited for. */
  readonly isInMemory: boolean;
  /** In milliseconds since 1970, by a clock that all its users share. */
  now(): number;
  read<T>(work: () => Work<T>): Awaitable<T>;
  /** One transaction, which takes effect exactly once. A kill cannot lose it, and it is on disk within a second. */
  write<T>(work: () => Work<T>): Awaitable<T>;
  /** Settles once all that was written is on disk. */
  sync(): Awaitable<void>;
  close(): Awaitable<void>;
}

export function* execute(sql: string, ...values: Cell[]): Work<void> {
  yield { sql, values, gives: "nothing" };
}

export function* one<Row>(sql: string, ...values: Cell[]): Work<Row | undefined> {
  return (yield { sql, values, gives: "one" }) as Row | undefined;
}

export function* all<Row>(sql: string, ...values: Cell[]): Work<Row[]> {
  return (yield { sql, values, gives: "all" }) as Row[];
}
