// One owner's commits. Commit n + 1 counts if its file can be created and none higher exists, so an owner that
// has been replaced fails at its next commit, however long it was frozen. Data files are written before that
// point under names of their own; Iceberg's metadata follows it, so that readers see committed rows only.
import { eachOf } from "../each-of.ts";
import type { Files } from "../files/files.ts";
import {
  commitPath,
  COMMITS,
  FORMAT,
  isOwnPath,
  metadataPaths,
  ownerPath,
  OWNERS,
  TABLES,
} from "../layout.ts";
import { publishTable } from "../table/publish-table.ts";
import type { StoredTable } from "../table/stored-table.ts";
import type { Commit } from "./commit.ts";
import { FencedError } from "./fenced-error.ts";
import { lastCommit, lastCommitNumber } from "./last-commit.ts";
import { announceOwner, type Ownership } from "./ownership.ts";

export interface Contents extends Pick<Commit, "workflow" | "progress"> {
  readonly tables: readonly StoredTable[];
}

export class CommitLog {
  /** Where to write data files. One that the next commit does not name is removed. */
  readonly files: Files;
  readonly #files: Files;
  readonly #versions = new WeakMap<StoredTable, number>();
  readonly #underWay = new Set<Promise<unknown>>();
  #ownership: Ownership | undefined;
  #number = 0;
  /** The files that the last commit needs, those written since, and those only the commit before needed. */
  #needed = new Set<string>();
  #written = new Set<string>();
  #retired: string[] = [];
  #closed = false;

  constructor(files: Files) {
    this.#files = files;
    this.files = {
      ...files,
      write: (path, bytes) =>
        this.#track(async () => {
          this.#written.add(path);
          await files.write(path, bytes);
        }),
      read: async (path) => {
        const bytes = await files.read(path);
        // What a new owner has cleared away is no damage.
        if (!bytes && this.#number > 0 && !this.#closed) await this.#requireLast();
        return bytes;
      },
    };
  }

  /** Becomes the owner by making the commit after `last`. Throws a `FencedError` if another was quicker. */
  claim(last: number, contents: Contents): Promise<void> {
    return this.#track(async () => {
      const ownership = (this.#ownership ??= await announceOwner(this.#files));
      const commit = await this.#decide(last + 1, contents, true);
      const listings = await Promise.all([TABLES, OWNERS, COMMITS].map((folder) => this.#files.list(folder)));
      // Still the owner, so nothing that was listed belongs to a later one.
      await this.#requireLast();
      await this.#publish(commit, contents);
      const kept = new Set([...this.#needed, commitPath(commit.number), ownerPath(ownership.id)]);
      for (const listing of listings) {
        await this.#remove([...listing.keys()].filter((path) => isOwnPath(path) && !kept.has(path)));
      }
    });
  }

  commit(contents: Contents): Promise<void> {
    return this.#track(async () => {
      const finished = contents.progress?.finished ?? false;
      const [before, written] = [this.#needed, this.#written];
      const commit = await this.#decide(this.#number + 1, contents, finished);
      await this.#publish(commit, contents);
      const unneeded = (paths: Iterable<string>): string[] =>
        [...paths].filter((path) => !this.#needed.has(path));
      // Files that were published stay for one more commit, for the readers who are still at them.
      const garbage = unneeded([...this.#retired, ...written, ...(finished ? before : [])]);
      this.#retired = finished ? [] : unneeded(before);
      await this.#remove(garbage);
      // Last, so that a store with one commit file is known to be published and tidy.
      await this.#files.remove(commitPath(commit.number - 1));
    });
  }

  /** Waits for what is being written, and clears away what was never committed. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#underWay);
    await Promise.allSettled([this.#remove([...this.#written]), this.#ownership?.release()]);
  }

  async #decide(
    number: number,
    { workflow, progress, tables }: Contents,
    republish: boolean,
  ): Promise<Commit> {
    const { location } = this.#files;
    const owner = this.#ownership!.id;
    const versioned = tables.map((table) => ({
      ...table,
      version: (republish ? undefined : this.#versions.get(table)) ?? number,
    }));
    const commit = {
      format: FORMAT,
      number,
      time: Date.now(),
      owner,
      location,
      workflow,
      progress,
      tables: versioned,
    };
    // If creating fails, the commit may count all the same, and then its files must stay.
    const written = this.#written;
    this.#written = new Set();
    if (!(await this.#files.create(commitPath(number), Buffer.from(`${JSON.stringify(commit)}\n`)))) {
      this.#written = written;
      throw await this.#fenced();
    }
    this.#number = number;
    // Old commits are removed, so a name can be free although it has been used.
    await this.#requireLast();
    this.#needed = new Set(pathsOf(commit));
    return commit;
  }

  async #publish({ number, time, progress, tables }: Commit, contents: Contents): Promise<void> {
    // The next owner publishes everything again, so only a finished store's metadata must outlast a power cut.
    const publication = { version: number, time, durable: progress?.finished ?? false };
    const changed = contents.tables.filter((_, at) => tables[at]?.version === number);
    await eachOf(changed, async (table) => {
      await publishTable(this.#files, table, publication);
      this.#versions.set(table, number);
    });
    if (changed.length > 0 && (await lastCommitNumber(this.#files)) !== number) {
      await this.#mendHints();
      throw await this.#fenced();
    }
  }

  /** Hints are the only files that an owner replaces, so a late one can have set them back. */
  async #mendHints(): Promise<void> {
    for (let mended = 0, attempts = 0; attempts < 8; attempts++) {
      const { number, commit } = await lastCommit(this.#files);
      if (number === mended) return;
      await eachOf(commit?.tables ?? [], async ({ name, version }) => {
        const { hint, metadata } = metadataPaths(name, version);
        if (await this.#files.read(metadata)) await this.#files.write(hint, Buffer.from(String(version)));
      });
      mended = number;
    }
  }

  async #requireLast(): Promise<void> {
    if ((await lastCommitNumber(this.#files)) !== this.#number) throw await this.#fenced();
  }

  async #fenced(): Promise<FencedError> {
    if (this.#number > 0 && (await lastCommitNumber(this.#files)) > this.#number) {
      await this.#files.remove(commitPath(this.#number));
    }
    return new FencedError(this.#files.location);
  }

  #remove(paths: readonly string[]): Promise<void> {
    return eachOf(paths, (path) => this.#files.remove(path));
  }

  #track(work: () => Promise<void>): Promise<void> {
    if (this.#closed) return Promise.reject(new Error("the store is closed"));
    const promise = work().finally(() => this.#underWay.delete(promise));
    this.#underWay.add(promise);
    return promise;
  }
}

/** Every file of a commit's tables. */
export function pathsOf({ tables }: Commit): string[] {
  return tables.flatMap(({ name, version, files }) => [
    ...files.map(({ path }) => path),
    ...Object.values(metadataPaths(name, version)),
  ]);
}
