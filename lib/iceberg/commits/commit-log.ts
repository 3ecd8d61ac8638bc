// One owner's commits. Commit n + 1 counts if its file can be created and none higher exists, so an owner that
// has been replaced fails at its next commit, however long it was frozen. Data files are written before that
// point under names of their own; Iceberg's metadata follows it, so that readers see committed rows only.
import { eachOf } from "../each-of.ts";
import type { Files } from "../files/files.ts";
import { commitPath, COMMITS, FORMAT, isOwnPath, ownerPath, OWNERS, TABLES } from "../layout.ts";
import { publishTable } from "../table/publish-table.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { checksumOf, type Commit, type Fingerprint, pathsOf } from "./commit.ts";
import { FencedError } from "./fenced-error.ts";
import { lastCommitNumber } from "./last-commit.ts";
import { announceOwner, type Ownership } from "./ownership.ts";
import { withdraw } from "./withdraw.ts";

export interface Contents extends Pick<Commit, "progress"> {
  readonly workflow: Fingerprint;
  readonly tables: readonly StoredTable[];
}

export class CommitLog {
  /** Where to write data files. One that the next commit does not name is removed. */
  readonly files: Files;
  /** The same place, for files that are none of a commit's. */
  readonly unmanaged: Files;
  readonly #warn: (message: string) => void;
  readonly #versions = new WeakMap<StoredTable, number>();
  readonly #underWay = new Set<Promise<unknown>>();
  #ownership: Ownership | undefined;
  #last: Commit | undefined;
  #contents: Contents | undefined;
  /** The files that the last commit needs, those written since, and those only the commit before needed. */
  #needed = new Set<string>();
  #written = new Set<string>();
  #retired: string[] = [];
  readonly #garbage = new Set<string>();
  #creating: Promise<unknown> | undefined;
  #closed = false;

  constructor(files: Files, warn: (message: string) => void) {
    this.unmanaged = files;
    this.#warn = warn;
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
        if (!bytes && this.#last && !this.#closed) await this.#requireLast();
        return bytes;
      },
    };
  }

  /** Becomes the owner by making the commit after `last`. Throws a `FencedError` if another was quicker. */
  claim(last: number, contents: Contents): Promise<void> {
    return this.#track(async () => {
      const ownership = (this.#ownership ??= await announceOwner(this.unmanaged));
      const commit = await this.#decide(last + 1, contents, true);
      const listings = await Promise.all(
        [TABLES, OWNERS, COMMITS].map((folder) => this.unmanaged.list(folder)),
      );
      // Still the owner, so nothing that was listed belongs to a later one.
      await this.#requireLast();
      await this.#publish(commit, contents);
      const kept = new Set([...this.#needed, commitPath(commit.number), ownerPath(ownership.id)]);
      const found = listings.flatMap((listing) => [...listing.keys()]);
      await this.#clear(found.filter((path) => isOwnPath(path) && !kept.has(path)));
      await this.#requireLast();
    });
  }

  commit(contents: Contents): Promise<void> {
    return this.#track(async () => {
      const finished = contents.progress?.finished ?? false;
      const [before, written] = [this.#needed, this.#written];
      const commit = await this.#decide(this.#last!.number + 1, contents, finished);
      await this.#publish(commit, contents);
      const unneeded = (paths: Iterable<string>): string[] =>
        [...paths].filter((path) => !this.#needed.has(path));
      // Files that were published stay for one more commit, for the readers who are still at them.
      const garbage = unneeded([...this.#retired, ...written, ...(finished ? before : [])]);
      this.#retired = finished ? [] : unneeded(before);
      await this.#clear([...garbage, commitPath(commit.number - 1)]);
      await this.#requireLast();
    });
  }

  /** The last commit again, with these tables in place of their namesakes. Files written since stay for the next. */
  amend(tables: readonly StoredTable[]): Promise<void> {
    return this.#track(async () => {
      const others = this.#contents!.tables.filter(({ name }) => !tables.some((each) => each.name === name));
      const contents = { ...this.#contents!, tables: [...others, ...tables] };
      const [before, written] = [this.#needed, this.#written];
      const commit = await this.#decide(this.#last!.number + 1, contents, false);
      for (const path of written) if (!this.#needed.has(path)) this.#written.add(path);
      this.#retired.push(...[...before].filter((path) => !this.#needed.has(path)));
      await this.#publish(commit, contents);
      await this.#clear([commitPath(commit.number - 1)]);
    });
  }

  /** Throws a `FencedError` if another had taken over when this was called. Safe during a commit. */
  async requireOwner(): Promise<void> {
    for (;;) {
      const before = this.#last!.number;
      const found = await lastCommitNumber(this.unmanaged);
      await this.#creating?.catch(() => {});
      const after = this.#last!.number;
      if (before <= found && found <= after) return;
      // A listing can miss a commit that is being made, and the one before, which is being removed.
      if (found > after || before === after) throw new FencedError(this.unmanaged.location);
    }
  }

  /** Waits for what is being written, and clears away what was never committed. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#underWay);
    await Promise.allSettled([this.#remove([...this.#written]), this.#ownership?.release()]);
  }

  async #decide(number: number, contents: Contents, republish: boolean): Promise<Commit> {
    const { workflow, progress, tables } = contents;
    const commit = {
      format: FORMAT,
      number,
      time: Date.now(),
      owner: this.#ownership!.id,
      location: this.unmanaged.location,
      workflow,
      progress,
      tables: tables.map((table) => ({
        ...table,
        version: (republish ? undefined : this.#versions.get(table)) ?? number,
      })),
    };
    // If creating throws, the commit may count all the same, and then its files must stay.
    const written = this.#written;
    this.#written = new Set();
    const text = JSON.stringify({ ...commit, sha256: checksumOf(commit) });
    const creating = this.unmanaged.create(commitPath(number), Buffer.from(`${text}\n`));
    await (this.#creating = creating.then((created) => created && (this.#last = commit)));
    if (this.#last !== commit) throw await this.#fenced(written);
    // Old commits are removed, so a name can be free although it has been used.
    await this.#requireLast(written);
    this.#contents = contents;
    this.#needed = new Set(pathsOf(commit));
    return commit;
  }

  async #publish({ number, owner, time, progress, tables }: Commit, contents: Contents): Promise<void> {
    // The next owner publishes everything again, so only a finished store's metadata must outlast a power cut.
    const publication = { version: number, publisher: owner, time, durable: progress?.finished ?? false };
    const changed = contents.tables.filter((_, at) => tables[at]?.version === number);
    await eachOf(changed, async (table) => {
      await publishTable(this.unmanaged, table, publication);
      this.#versions.set(table, number);
    });
  }

  async #requireLast(written: Iterable<string> = []): Promise<void> {
    if ((await lastCommitNumber(this.unmanaged)) !== this.#last?.number) throw await this.#fenced(written);
  }

  async #fenced(written: Iterable<string>): Promise<FencedError> {
    // Whatever cannot be undone is the next owner's to clear away.
    await withdraw(this.unmanaged, this.#last, written).catch(() => {});
    return new FencedError(this.unmanaged.location);
  }

  /** The commit counts by now, so what cannot be removed only waits for the next one. */
  async #clear(paths: readonly string[]): Promise<void> {
    for (const path of paths) this.#garbage.add(path);
    // A hint keeps its name, and is needed again once its table is back.
    for (const path of this.#needed) this.#garbage.delete(path);
    const garbage = [...this.#garbage];
    const isCommit = (path: string): boolean => path.startsWith(COMMITS);
    try {
      await this.#remove(garbage.filter((path) => !isCommit(path)));
      // Last, so that a store with one commit file is known to be published and tidy.
      await this.#remove(garbage.filter(isCommit));
    } catch (error) {
      if (!this.#last?.progress?.finished) return;
      this.#warn(`files that it no longer needs are left in it. ${(error as Error).message}`);
    }
  }

  #remove(paths: readonly string[]): Promise<void> {
    return eachOf(paths, (path) => this.unmanaged.remove(path).then(() => this.#garbage.delete(path)));
  }

  #track(work: () => Promise<void>): Promise<void> {
    if (this.#closed) return Promise.reject(new Error("the store is closed"));
    const promise = work().finally(() => this.#underWay.delete(promise));
    this.#underWay.add(promise);
    return promise;
  }
}
