// Which files each pattern or folder gave, so that one which is added or removed is noticed.
import { resolve, sep } from "node:path";
import type { ListingNote } from "../../files/file-ledger.ts";
import { matchFiles } from "../../files/match-files.ts";
import type { Files } from "../files/files.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { portablePath } from "./file-stamp.ts";
import { Records, type Tables } from "./records.ts";

interface Listing {
  readonly pattern: string;
  readonly paths: readonly string[];
}

export class Listings {
  /** What the run has written. It comes and goes with the run's own progress, as the store's files do. */
  readonly own = new Set<string>();
  readonly #store: string;
  readonly #directory: string;
  readonly #records: Records;
  /** The latest record of each pattern, and those of them that are not stored yet. */
  readonly #latest = new Map<string, string>();
  readonly #changed = new Map<string, string>();

  constructor(files: Files, directory: string) {
    this.#store = files.location + sep;
    this.#directory = directory;
    this.#records = new Records(files, "listings");
  }

  withoutOwn(note: ListingNote): ListingNote {
    return { ...note, paths: this.#foreign(note.paths) };
  }

  add({ pattern, paths }: Listing): void {
    const text = JSON.stringify({ pattern, paths: paths.map((path) => portablePath(this.#directory, path)) });
    if (this.#latest.get(pattern) !== text) this.#changed.set(pattern, text);
    this.#latest.set(pattern, text);
  }

  flush(): Promise<StoredTable[]> {
    const texts = [...this.#changed.values()];
    this.#changed.clear();
    return this.#records.append(texts);
  }

  /** Takes up an earlier run's table, and says which files its patterns have gained or lost. */
  async adopt(tables: Tables): Promise<string[]> {
    for (const text of await this.#records.adopt(tables)) {
      this.#latest.set((JSON.parse(text) as Listing).pattern, text);
    }
    const changes = new Set<string>();
    const report = (paths: Set<string>, others: Set<string>, change: string): void => {
      for (const path of paths) {
        if (!others.has(path))
          changes.add(`${JSON.stringify(portablePath(this.#directory, path))} ${change}`);
      }
    };
    for (const text of this.#latest.values()) {
      const { pattern, paths } = JSON.parse(text) as Listing;
      const matches = await matchFiles(pattern, this.#directory);
      const [before, now] = [paths, matches.map(({ path }) => path)].map(
        (each) => new Set(this.#foreign(each)),
      );
      report(now!, before!, "is new");
      report(before!, now!, "is gone");
    }
    return [...changes];
  }

  #foreign(paths: readonly string[]): string[] {
    return paths
      .map((path) => resolve(this.#directory, path))
      .filter((path) => !this.own.has(path) && !path.startsWith(this.#store));
  }
}
