// How to take back each file that was replaced since the last commit. An entry is durable before its rename, and
// the writer then checks that it is still the owner. So a successor finds the entry of every rename that can
// still happen, and by removing the draft makes it fail, however long the writer was frozen.
import { randomUUID } from "node:crypto";
import { access, unlink } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { drop, type OldFile, oldFileAt, placeDraft, putBack, setAside } from "../../files/drafts.ts";
import { fileError } from "../../files/file-error.ts";
import type { OutputNote } from "../../files/file-ledger.ts";
import type { Settled } from "../commits/commit.ts";
import { damageError } from "../damage-error.ts";
import { eachOf } from "../each-of.ts";
import type { Files } from "../files/files.ts";
import { syncFolder } from "../files/local-files.ts";
import { undoName } from "../layout.ts";
import { changeOf, portablePath, type Stamp, stampOf } from "./file-stamp.ts";

const storedEntry = v.object({
  target: v.string(),
  copy: v.optional(v.string()),
  draft: v.optional(v.string()),
  /** Unknown where an operator does its own renaming. */
  written: v.optional(v.object({ bytes: v.number(), modified: v.number(), sha256: v.string() })),
});

export interface UndoEntry extends OldFile {
  readonly number: number;
  readonly draft: string | undefined;
  /** Of a file that an operator renames itself, it is learned later, and a kill loses it. */
  written: Stamp | undefined;
}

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
    for (const entry of entries.toReversed()) await this.#undo(entry, this.#pathOf(entry));
  }

  /** Takes back all that the folder holds, from whichever log, except what a commit has settled. */
  async recover(settled?: Settled): Promise<void> {
    const stays = new Set(settled?.numbers.map((number) => this.#pathOf({ number }, settled.log)));
    for await (const [path, entry] of this.#found()) {
      await (stays.has(path) ? this.#forget(entry, path) : this.#undo(entry, path));
    }
  }

  /** Leaves the files as they are, and lets no draft take a file's place any more. */
  async discard(): Promise<void> {
    for await (const [path, entry] of this.#found()) {
      await removeIfThere(entry.draft);
      await this.#forget(entry, path);
    }
  }

  async #undo(entry: Omit<UndoEntry, "number">, path: string): Promise<void> {
    const { target, copy, draft, written } = entry;
    try {
      const wasPlaced = !(await removeIfThere(draft));
      // What somebody has put there since is not ours to take away.
      const isOurs = wasPlaced && (!written || (await changeOf(target, written)) !== "has changed");
      if (isOurs && (!copy || (await exists(copy)))) await putBack(entry);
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
  }

  /** Last first. */
  async *#found(): AsyncGenerator<[string, Omit<UndoEntry, "number">]> {
    const paths = [...(await this.#files.list(this.#folder)).keys()].filter((path) =>
      path.includes("/undo-"),
    );
    const absolute = (file: string | undefined): string | undefined => file && resolve(this.#directory, file);
    for (const path of paths.toSorted().toReversed()) {
      // An entry that was not written to its end has led to no rename.
      if (path.endsWith(".tmp")) await this.#files.remove(path);
      const bytes = await this.#files.read(path);
      if (!bytes) continue;
      const text = new TextDecoder().decode(bytes);
      const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), storedEntry), text);
      if (!success) throw damageError(this.#files.location, [`${path} is not whole`]);
      const { target, copy, draft, written } = output;
      yield [path, { target: absolute(target)!, copy: absolute(copy), draft: absolute(draft), written }];
    }
  }

  #pathOf({ number }: { number: number }, log: string = this.#id): string {
    return `${this.#folder}/${undoName(log, number)}`;
  }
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
