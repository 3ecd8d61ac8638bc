import { existsSync } from "node:fs";
import type { Journal } from "../journal/index.ts";
import { UsageError } from "./command.ts";

/** For the commands that work on a journal's jobs. A misspelt path must not pass for an empty journal. */
export async function useJournal<T>(where: string, use: (journal: Journal) => Promise<T>): Promise<T> {
  if (!where.includes("://") && !existsSync(where)) throw new UsageError(`There is no journal "${where}"`);
  const journal = (await import("../journal/index.ts")).openJournal(where);
  return use(journal).finally(() => journal.close());
}
