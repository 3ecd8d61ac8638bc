import { Journal } from "./journal.ts";
import { SqliteDatabase } from "./sqlite.ts";

export type { Journal };

/** A file, or `":memory:"`. Nothing is opened or created before its first use. */
export function openJournal(where: string): Journal {
  return new Journal(new SqliteDatabase(where));
}
