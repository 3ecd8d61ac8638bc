// How to take back each file that was replaced since the last commit. An entry is durable before its rename, and
// the writer then checks that it is still the owner. So a successor finds the entry of every rename that can
// still happen, and by removing the draft makes it fail, however long the writer was frozen.
import { randomUUID } from "node:crypto";
import { access, unlink } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import {
  drop,
  isSameFile,
  type OldFile,
  oldFileAt,
  placeDraft,
  putBack,
  setAside,
} from "../../files/drafts.ts";
import { fileError } from "../../files/file-error.ts";
import type { OutputNote } from "../../files/file-ledger.ts";
import type { Settled } from "../commits/commit.ts";
import { damageError } from "../damage-error.ts";
import { eachOf } from "../each-of.ts";
import type { Files } from "../files/files.ts";
import { syncFolder } from "../files/local-files.ts";
import { undoName } from "../layout.ts";
import { changeOf, portablePath, type Stamp, stampOf } from "./file-stamp.ts";

const storedStamp = v.object({ bytes: v.number(), modified: v.number(), sha256: v.string() });
const storedEntry = v.object({
  target: v.string(),
  copy: v.optional(v.string()),
  draft: v.optional(v.string()),
  /** Unknown where an operator does its own renaming. */
  written: v.optional(storedStamp),
});

export interface UndoEntry extends OldFile {
  readonly number: number;
  readonly draft: string | undefined;
  /** Of a file that an operator renames itself, it is learned later. Null if that left no file. */
  written: Stamp | null | undefined;
}

type Warn = (text: string) => void;

export class UndoLog {
  readonly #id = randomUUID();
  readonly #files: Files;
  readonly #folder: string;
  readonly #directory: string;
  readonly #requireOwner: () => Promise<void>;
  /** Entries that a commit covers, until they are removed. */
  readonly #settled = new Set<UndoEntry>();
  /** The entry of each draft that is being written. */
  readonly #expected = new Map<string, string>();
  /** By the path of their entry. */
  readonly #stamping = new Map<string, Promise<void>>();
  #count = 0;

  constructor(
    files: Files,
    folder: string,
    directory: string | undefined,
    requireOwner: () => Promise<void>,
  ) {
    this.#files = files;
    this.#folder = folder;
    this.#directory = resolve(directory ?? "");
    this.#requireOwner = requireOwner;
  }

  /** Before a draft is begun, so that a successor removes what a kill leaves of it. */
  async expect(draft: string): Promise<void> {
    const path = this.#pathOf({ number: this.#count++ });
    const name = portablePath(this.#directory, draft);
    this.#expected.set(draft, path);
    await this.#files.write(path, Buffer.from(JSON.stringify({ target: name, draft: name })));
  }

  /** Removes the drafts that have taken no file's place. */
  async dropExpected(): Promise<void> {
    await eachOf([...this.#expected.keys()], async (draft) => {
      await removeIfThere(draft);
      await this.#stopExpecting(draft);
    });
  }

  async replace({ path, draft }: OutputNote): Promise<UndoEntry> {
    const written = (draft && (await stampOf(draft))) || undefined;
    const entry = { ...(await oldFileAt(path)), number: this.#count++, draft, written };
    const [target, copy, from] = [entry.target, entry.copy, draft].map(
      (file) => file && portablePath(this.#directory, file),
    );
    const text = JSON.stringify({ target, copy, draft: from, written });
    await this.#files.write(this.#pathOf(entry), Buffer.from(text));
    try {
      if (draft) await this.#stopExpecting(draft);
      await setAside(entry);
      await this.#requireOwner();
      if (draft) await placeDraft(draft, path);
      return entry;
    } catch (error) {
      await this.#forget(entry, this.#pathOf(entry)).catch(() => {});
      throw error;
    }
  }

  /** Records what an operator has put there itself. Beside the entry, which a fenced writer must not bring back. */
  async placed(entry: UndoEntry): Promise<void> {
    const path = this.#pathOf(entry);
    if (entry.draft || this.#stamping.has(path)) return;
    const stamping = stampOf(entry.target).then(async (written) => {
      entry.written = written;
      if (written !== undefined)
        await this.#files.write(stampPath(path), Buffer.from(JSON.stringify(written)));
    });
    this.#stamping.set(
      path,
      stamping.catch(() => {}),
    );
    await stamping;
  }

  /** Makes these renames last, and gives what their commit must say so that no successor takes them back. */
  async settle(entries: readonly UndoEntry[]): Promise<Settled | undefined> {
    const folders = new Set(entries.map(({ target }) => dirname(target)));
    // A folder may have been removed since, or may not let itself be opened.
    await eachOf([...folders], (folder) => syncFolder(folder).catch(() => {}));
    for (const entry of entries) this.#settled.add(entry);
    const numbers = [...this.#settled].map(({ number }) => number);
    return numbers.length > 0 ? { log: this.#id, numbers } : undefined;
  }

  /** After that commit. What cannot be removed now is named by the next commit again. */
  async clearSettled(): Promise<void> {
    await eachOf([...this.#settled], async (entry) => {
      await this.#forget(entry, this.#pathOf(entry));
      this.#settled.delete(entry);
    }).catch(() => {});
  }

  /** For entries of this log, in the order in which they were made. */
  async undo(entries: readonly UndoEntry[]): Promise<void> {
    if (entries.length > 0) await this.#requireOwner();
    await Promise.all(this.#stamping.values());
    for (const entry of entries.toReversed()) await this.#undo(entry, this.#pathOf(entry));
  }

  /**
   * Takes back all that the folder holds, from whichever log, except what a commit has settled.
   * With `warn`, a file that may be somebody else's is kept under another name.
   */
  async recover(settled?: Settled, warn?: Warn): Promise<void> {
    const stays = new Set(settled?.numbers.map((number) => this.#pathOf({ number }, settled.log)));
    for await (const [path, entry] of this.#found()) {
      await (stays.has(path) ? this.#forget(entry, path) : this.#undo(entry, path, warn));
    }
  }

  /** Leaves the files as they are, and lets no draft take a file's place any more. */
  async discard(): Promise<void> {
    for await (const [path, entry] of this.#found()) {
      await removeIfThere(entry.draft);
      await this.#forget(entry, path);
    }
  }

  async #undo(entry: Omit<UndoEntry, "number">, path: string, warn?: Warn): Promise<void> {
    const { target, copy, draft, written } = entry;
    try {
      const wasPlaced = !(await removeIfThere(draft));
      const change = written === undefined ? undefined : await changeOf(target, written);
      // What somebody has put there since is not ours to take away.
      const isOurs = wasPlaced && (change === undefined || change === "is gone");
      if (isOurs && (!copy || (await exists(copy)))) {
        if (warn && written === undefined) await keepDoubtful(entry, warn);
        await putBack(entry);
      }
    } catch (error) {
      throw fileError("write", target, error);
    }
    await this.#forget(entry, path);
  }

  async #stopExpecting(draft: string): Promise<void> {
    const path = this.#expected.get(draft);
    if (path) await this.#files.remove(path);
    this.#expected.delete(draft);
  }

  async #forget(old: OldFile, path: string): Promise<void> {
    await drop(old);
    await this.#files.remove(path);
    await this.#stamping.get(path);
    if (this.#stamping.delete(path)) await this.#files.remove(stampPath(path));
  }

  /** Last first. */
  async *#found(): AsyncGenerator<[string, Omit<UndoEntry, "number">]> {
    const paths = [...(await this.#files.list(this.#folder)).keys()].toSorted().toReversed();
    const absolute = (file: string | undefined): string | undefined => file && resolve(this.#directory, file);
    for (const path of paths.filter((each) => each.includes("/undo-"))) {
      // An entry that was not written to its end has led to no rename.
      if (path.endsWith(".tmp")) await this.#files.remove(path);
      const entry = await this.#read(path, storedEntry);
      if (!entry) continue;
      const { target, copy, draft } = entry;
      const written = draft ? entry.written : await this.#read(stampPath(path), v.nullable(storedStamp));
      yield [path, { target: absolute(target)!, copy: absolute(copy), draft: absolute(draft), written }];
    }
    for (const path of paths) if (/\/placed-[^/]*$/.test(path)) await this.#files.remove(path);
  }

  async #read<T>(path: string, schema: v.GenericSchema<unknown, T>): Promise<T | undefined> {
    const bytes = await this.#files.read(path);
    if (!bytes) return undefined;
    const text = new TextDecoder().decode(bytes);
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
    if (!parsed.success) throw damageError(this.#files.location, [`${path} is not whole`]);
    return parsed.output;
  }

  #pathOf({ number }: { number: number }, log: string = this.#id): string {
    return `${this.#folder}/${undoName(log, number)}`;
  }
}

function stampPath(entryPath: string): string {
  return entryPath.replace(/undo-(?=[^/]*$)/, "placed-");
}

/** An operator was killed before it had finished, so nobody can tell whether it wrote what is there. */
async function keepDoubtful({ target, copy }: OldFile, warn: Warn): Promise<void> {
  const found = await oldFileAt(target);
  if (!found.copy || (copy && (await isSameFile(copy, target)))) return;
  await setAside(found);
  warn(
    `"${target}" goes back to the last commit. If somebody else has written it since, theirs is in "${found.copy}"`,
  );
}

async function removeIfThere(file: string | undefined): Promise<boolean> {
  try {
    if (file) await unlink(file);
    return file !== undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}

function exists(file: string): Promise<boolean> {
  return access(file).then(
    () => true,
    () => false,
  );
}
