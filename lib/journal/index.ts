import { refusal } from "./errors.ts";
import { Journal } from "./journal.ts";
import { PostgresDatabase } from "./postgres.ts";
import { SqliteDatabase } from "./sqlite.ts";

export { JobError } from "./errors.ts";
export type { JobStatus } from "./job-row.ts";
export type { Job } from "./jobs.ts";
export type { ServeOptions, Server } from "./server.ts";
export type { Journal };

/** A SQLite file, a `postgres://` URL, or `":memory:"` for tests. Nothing is opened or created before its first use. */
export function openJournal(where: string): Journal {
  const expected = "a journal is a file's path or a postgres:// URL";
  if (typeof where !== "string" || where === "") throw refusal(`${expected}, as text`);
  if (/^postgres(ql)?:\/\//.test(where)) return new Journal(new PostgresDatabase(where));
  const [scheme] = /^[^/]{2,}:\/\//.exec(where) ?? [];
  if (scheme) throw refusal(`${expected}, not ${scheme}`);
  return new Journal(new SqliteDatabase(where));
}
