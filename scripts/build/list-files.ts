import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** The sorted relative paths of the files under a folder, less hidden ones and Python's caches. */
export function listFiles(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "__pycache__")
    .flatMap((entry) =>
      entry.isDirectory()
        ? listFiles(join(folder, entry.name)).map((name) => join(entry.name, name))
        : entry.name,
    )
    .toSorted();
}
