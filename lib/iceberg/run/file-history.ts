// The files that a run uses, as its store keeps them. A use waits here until a commit covers the work that made
// it: only then does a read bind the next run to that file, and a write can no longer be taken back.
import { access } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { FileKeeper, InputNote, Iterations, ListingNote, OutputNote } from "../../files/file-ledger.ts";
import type { CommitLog } from "../commits/commit-log.ts";
import type { Commit, Settled } from "../commits/commit.ts";
import { eachOf } from "../each-of.ts";
import type { Files } from "../files/files.ts";
import { UNDO } from "../layout.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { portablePath, type Stamp, stampOf } from "./file-stamp.ts";
import { InputFiles } from "./input-files.ts";
import { Listings } from "./listings.ts";
import { Records, type Tables } from "./records.ts";
import { type UndoEntry, UndoLog } from "./undo-log.ts";

/** Old files are kept until a commit, so this much writing makes one due. */
const MOST_BYTES = 2 ** 30;

const WRITTEN = "written";

interface Use {
  readonly number: number;
  readonly note: InputNote | ListingNote | OutputNote;
  readonly stamp?: Stamp | null | undefined;
  readonly entry?: UndoEntry | undefined;
}

export type Covers = (number: number, iterations: Iterations) => boolean;

export class FileHistory implements FileKeeper {
  written: readonly OutputNote[] = [];
  /** How many uses there have been. */
  count = 0;
  readonly undoLog: UndoLog;
  readonly #directory: string;
  readonly #signal: AbortSignal;
  readonly #inputs: InputFiles;
  readonly #listings: Listings;
  readonly #writes: Records;
  /** Of the files that waiting uses have read, so that a loop does not hash one in every iteration. */
  readonly #stamps = new Map<string, Stamp>();
  readonly #replacing = new Set<Promise<unknown>>();
  #waiting: Use[] = [];
  #bytes = 0;
  #closed = false;

  constructor(log: CommitLog, directory: string | undefined, signal: AbortSignal) {
    this.#directory = resolve(directory ?? "");
    this.#signal = signal;
    this.undoLog = new UndoLog(log.unmanaged, UNDO, directory, () => log.requireOwner());
    this.#inputs = new InputFiles(log.files, this.#directory);
    this.#listings = new Listings(log.files, this.#directory);
    this.#writes = new Records(log.files, WRITTEN);
  }

  get isHeavy(): boolean {
    return this.#bytes > MOST_BYTES;
  }

  async note(note: InputNote | ListingNote): Promise<void> {
    if (note.kind === "listing") return this.#add({ note: this.#listings.withoutOwn(note) });
    if (this.#inputs.get(note.path)) return;
    const stamp = this.#stamps.get(note.path) ?? (await stampOf(note.path, this.#signal));
    if (stamp) this.#stamps.set(note.path, stamp);
    this.#add({ note, stamp });
  }

  async expect(draft: string): Promise<void> {
    if (this.#closed) throw new Error("the store is closed");
    await this.undoLog.expect(draft);
  }

  async replace(note: OutputNote): Promise<void> {
    if (this.#closed) throw new Error("the store is closed");
    this.#listings.own.add(note.path);
    this.#stamps.delete(note.path);
    if (note.elsewhere) return this.#add({ note });
    // An operator may replace a file several times before it finishes.
    const replacing = Promise.resolve(note.draft ?? this.placed(note.path)).then(async () => {
      const entry = await this.undoLog.replace(note);
      this.#bytes += entry.written?.bytes ?? 0;
      this.#add({ note, entry, stamp: entry.written });
    });
    this.#replacing.add(replacing);
    await replacing.finally(() => this.#replacing.delete(replacing));
  }

  async placed(path: string): Promise<void> {
    const entry = this.#waiting.findLast((use) => use.entry && (use.note as OutputNote).path === path)?.entry;
    if (entry) await this.undoLog.placed(entry);
  }

  /** Decides at once which uses the next commit covers, since lanes go on working while it is written. */
  async cut(covers: Covers): Promise<{ tables: StoredTable[]; settled: Settled | undefined }> {
    const covered = this.#take(covers);
    const writes = new Map<string, string>();
    for (const { note, stamp } of covered) {
      if (note.kind === "listing") this.#listings.add(note);
      else if (note.kind === "input") {
        if (stamp !== undefined && !this.#inputs.get(note.path)) this.#inputs.set(note.path, stamp);
      } else {
        const { operator, iterations, values, partOf } = note;
        const path = portablePath(this.#directory, note.path);
        writes.set(path, JSON.stringify({ path, operator, iterations, values, partOf }));
        if (this.#inputs.get(note.path) === undefined) continue;
        this.#inputs.set(note.path, stamp ?? (await stampOf(note.path)) ?? null);
      }
    }
    const tables = [
      ...(await this.#inputs.flush()),
      ...(await this.#listings.flush()),
      ...(await this.#writes.append([...writes.values()])),
    ];
    return { tables, settled: await this.undoLog.settle(covered.flatMap(({ entry }) => entry ?? [])) };
  }

  /** Takes up an earlier run's tables, and says what is no longer as that run found it. */
  async adopt(tables: Tables, trustsPipes: boolean): Promise<string[]> {
    this.written = (await this.#writes.adopt(tables)).map((text) => outputIn(text, this.#directory));
    for (const { path } of this.written) this.#listings.own.add(path);
    return [
      ...new Set([
        ...(await this.#inputs.adopt(tables, trustsPipes)),
        ...(await this.#listings.adopt(tables)),
      ]),
    ];
  }

  /** The files that the earlier run wrote, and that are no longer there. Parts go once a run has finished. */
  async goneOutputs(finished: boolean): Promise<string[]> {
    const gone: string[] = [];
    const look = (path: string): Promise<unknown> => access(path).catch(() => gone.push(path));
    const paths = this.written.flatMap(({ path, partOf }) => (finished && partOf ? [] : path));
    await eachOf([...new Set(paths)], look);
    return gone.toSorted().map((path) => JSON.stringify(portablePath(this.#directory, path)));
  }

  /** With `undo`, takes back what no commit covers. A file with `keepOnFailure` stays until the next run. */
  async close(undo: boolean): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#replacing);
    const entries = this.#waiting.flatMap(({ note, entry }) =>
      entry && note.kind === "output" && !note.keepOnFailure ? entry : [],
    );
    if (undo) await this.undoLog.undo(entries);
    await this.undoLog.dropExpected();
  }

  #add(use: Omit<Use, "number">): void {
    this.#waiting.push({ ...use, number: this.count++ });
  }

  #take(covers: Covers): Use[] {
    const [covered, rest]: [Use[], Use[]] = [[], []];
    // A write that lasts has buried all those before it.
    const lasting = new Set<string>();
    for (const use of this.#waiting.toReversed()) {
      const { number, note } = use;
      const isCovered = covers(number, note.iterations) || (note.kind === "output" && lasting.has(note.path));
      if (isCovered && note.kind === "output") lasting.add(note.path);
      (isCovered ? covered : rest).push(use);
    }
    this.#waiting = rest.toReversed();
    this.#stamps.clear();
    this.#bytes = 0;
    return covered.toReversed();
  }
}

/** The hidden parts of files that an unfinished run was appending to. Starting over leaves no use for them. */
export async function partsIn(files: Files, { tables }: Commit, directory = ""): Promise<string[]> {
  const texts = await new Records(files, WRITTEN).adopt(new Map(tables.map((table) => [table.name, table])));
  const paths = texts.map((text) => outputIn(text, directory).path);
  return paths.filter((path) => /^\.dalsegno-[\w-]+\.part$/.test(basename(path)));
}

function outputIn(record: string, directory: string): OutputNote {
  const note = JSON.parse(record) as OutputNote;
  return { ...note, kind: "output", path: resolve(directory, note.path) };
}
