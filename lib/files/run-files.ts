// The one place where all uses of files in a run meet, from any lane or thread, so that none clashes unnoticed.
import type { Awaitable } from "../../actors/awaitable.ts";
import { fatal } from "../../actors/fatal.ts";
import { AppendedParts, wholeOf } from "./appended-parts.ts";
import { fatalIfDisk } from "./file-error.ts";
import type {
  FileKeeper,
  FileLedger,
  FileNote,
  InputNote,
  Iterations,
  LedgerNote,
  LoopNote,
  OutputNote,
  PlacedNote,
} from "./file-ledger.ts";

export interface RunFilesOptions {
  readonly directory: string | undefined;
  readonly keeper: FileKeeper;
  readonly isConcurrent: (loop: string) => boolean;
}

export class RunFiles implements FileLedger {
  readonly directory: string | undefined;
  readonly #options: RunFilesOptions;
  /** The last write of each path, by its spelling. */
  readonly #writes = new Map<string, readonly OutputNote[]>();
  /** Who read a path inside a concurrent loop. Of two such iterations, one differs from any writer. */
  readonly #readers = new Map<string, readonly InputNote[]>();
  /** The uses of one spelling take turns. */
  readonly #turns = new Map<string, Promise<void>>();
  readonly #parts = new AppendedParts();
  readonly #closing = new AbortController();
  #closed = false;
  #appends: boolean;

  constructor(options: RunFilesOptions) {
    this.directory = options.directory;
    this.#options = options;
    for (const note of options.keeper.written ?? []) this.#remember(note);
    this.#appends = this.#parts.paths.size > 0;
  }

  note(note: LedgerNote): Awaitable<void> {
    if (note.kind === "draft") return this.#options.keeper.expect?.(note.path);
    if (note.kind === "placed") return this.#noteFile(note);
    if (!("operator" in note)) return this.#appends ? this.#noteLoop(note) : undefined;
    this.#appends ||= note.kind === "output" && note.partOf !== undefined;
    return this.#noteFile(note);
  }

  /** The run has completed, so no resume will want the parts of appended files. */
  async finish(): Promise<void> {
    if (!this.#appends) return;
    const { removeDraft } = await import("./drafts.ts");
    for (const path of this.#parts.paths) await removeDraft(path);
  }

  /** Afterwards no file is replaced any more. */
  async close(): Promise<void> {
    if (this.#appends) this.#closing.abort();
    this.#closed = true;
    await Promise.all(this.#turns.values());
  }

  async #noteFile(given: FileNote | PlacedNote): Promise<void> {
    const { resolvePath } = await import("./file-system.ts");
    const resolve = (path: string): string => resolvePath(this.directory, path);
    if (given.kind === "listing") {
      this.#requireOpen();
      return this.#options.keeper.note?.({ ...given, paths: given.paths.map(resolve) });
    }
    const note = { ...given, path: resolve(given.path) };
    if (note.kind === "input") return this.#inTurn(note.path, () => this.#read(note));
    if (note.kind === "placed")
      return this.#inTurn(note.path, async () => this.#options.keeper.placed?.(note.path));
    return this.#inTurn(wholeOf(note), () => this.#write(note));
  }

  async #noteLoop({ kind, iterations }: LoopNote): Promise<void> {
    const { emptyPart, joinParts } = await import("./join-parts.ts");
    const { keeper } = this.#options;
    const writing = { signal: this.#closing.signal, noteDraft: (draft: string) => keeper.expect?.(draft) };
    // A failure elsewhere in a skipped iteration does not stop a part that is being put in place.
    await Promise.all(this.#turns.values());
    try {
      for (const part of kind === "skipped" ? this.#parts.within(iterations) : [])
        await this.#inTurn(wholeOf(part), () => emptyPart(part, keeper, writing));
      for (const parts of kind === "ended" ? this.#parts.filesOf(iterations[0]!.loop) : [])
        await this.#inTurn(wholeOf(parts[0]!), () =>
          joinParts(parts, (whole) => this.#place(whole), writing),
        );
    } catch (error) {
      throw fatal(error);
    }
  }

  async #inTurn(path: string, use: () => Promise<void>): Promise<void> {
    this.#requireOpen();
    const spelling = spellingOf(path);
    const work = Promise.resolve(this.#turns.get(spelling)).then(use);
    const turn = work.catch(() => {});
    this.#turns.set(spelling, turn);
    await turn;
    if (this.#turns.get(spelling) === turn) this.#turns.delete(spelling);
    // Here, since an error's code does not reach another thread.
    return work.catch((error: unknown) => Promise.reject(fatalIfDisk(error)));
  }

  #requireOpen(): void {
    if (this.#closed) throw new Error("the run is over");
  }

  async #read(note: InputNote): Promise<void> {
    const write = this.#writes.get(spellingOf(note.path))?.find((each) => wholeOf(each) === note.path);
    if (write?.partOf)
      throw clash(
        `"${note.path}" is read while "${write.operator}" appends to it. It is whole once the loop has ended.`,
      );
    if (note.iterations.some(({ loop }) => this.#options.isConcurrent(loop))) {
      if (write) this.#requireApart(note, write);
      const other = this.#readers.get(note.path)?.findLast((reader) => this.#beside(reader, note));
      this.#readers.set(note.path, other ? [other, note] : [note]);
    }
    await this.#options.keeper.note?.(note);
  }

  async #write(note: OutputNote): Promise<void> {
    const { isSameFile, removeDraft } = await import("./drafts.ts");
    const path = wholeOf(note);
    for (const reader of this.#readers.get(note.path) ?? []) this.#requireApart(reader, note);
    for (const earlier of this.#writes.get(spellingOf(path)) ?? []) {
      if (note.values === undefined || earlier.values === undefined) continue;
      if (wholeOf(earlier) !== path && !(await isSameFile(wholeOf(earlier), path))) continue;
      this.#requireNoLoss(earlier, note);
      // As without concurrency, the rows of the highest iteration stay.
      const beside = note.partOf ? undefined : this.#beside(earlier, note);
      if (beside && beside.one > beside.other && note.draft) return removeDraft(note.draft);
    }
    await this.#options.keeper.replace(note);
    this.#remember(note);
  }

  /** Only now can it show that two spellings, such as "Paris" and "paris", name one appended file. */
  async #place(whole: OutputNote): Promise<void> {
    const { isSameFile } = await import("./drafts.ts");
    for (const other of this.#writes.get(spellingOf(whole.path)) ?? [])
      if (!other.partOf && (await isSameFile(other.path, whole.path))) this.#requireNoLoss(other, whole);
    await this.#options.keeper.replace(whole);
    this.#remember(whole);
  }

  #requireNoLoss(earlier: OutputNote, note: OutputNote): void {
    const { operator, values, repeat } = note;
    const path = wholeOf(note);
    const advice = "Add a variable such as {i} to the path.";
    if (earlier.operator !== operator) {
      const both = `"${path}" is also written by "${earlier.operator}"`;
      if (earlier.partOf || note.partOf) throw clash(`${both}, and only one operator can append to a file.`);
      if (repeat !== "replace")
        throw clash(`${both}, whose rows would be lost. To allow that, set "repeat" to "replace".`);
    } else if (earlier.values !== values) {
      throw clash(`Both ${earlier.values} and ${values} lead to "${path}". ${advice}`);
    } else if (!repeat && partingOf(earlier.iterations, note.iterations)) {
      throw clash(
        `"${path}" is written again, and an earlier iteration's rows would be lost. ${advice} ` +
          'Or set "repeat" to "append" for all rows, or to "replace" for the last iteration\'s.',
      );
    }
    const beside = note.elsewhere && !note.partOf && this.#beside(earlier, note);
    if (beside) {
      const both = `Iterations ${beside.one} and ${beside.other} of ${JSON.stringify(beside.loop)}`;
      throw clash(`${both} both write "${path}", and workers keep no order among them. ${advice}`);
    }
  }

  #requireApart(read: InputNote, write: OutputNote): void {
    const beside = this.#beside(read, write);
    if (!beside) return;
    throw clash(
      `"${write.path}" is read in iteration ${beside.one} of ${JSON.stringify(beside.loop)} and written in ` +
        `iteration ${beside.other}, but "concurrency" needs independent iterations`,
    );
  }

  /** The iterations of a concurrent loop in which two uses happen side by side, if they do. */
  #beside(a: FileNote, b: FileNote): Parting | undefined {
    const parting = partingOf(a.iterations, b.iterations);
    return parting && this.#options.isConcurrent(parting.loop) ? parting : undefined;
  }

  #remember(note: OutputNote): void {
    const path = wholeOf(note);
    const spelling = spellingOf(path);
    const others = this.#writes.get(spelling)?.filter((other) => wholeOf(other) !== path) ?? [];
    this.#writes.set(spelling, [...others, note]);
    if (note.partOf) this.#parts.add(note);
  }
}

/** A fault of the workflow, which no retry mends and no skip may hide. */
function clash(message: string): Error {
  return fatal(new Error(message));
}

interface Parting {
  readonly loop: string;
  readonly one: number;
  readonly other: number;
}

/** The outermost loop that both are in, at different iterations. */
function partingOf(a: Iterations, b: Iterations): Parting | undefined {
  for (const [depth, { loop, iteration: one }] of a.entries()) {
    const other = b[depth];
    if (other?.loop !== loop) return undefined;
    if (other.iteration !== one) return { loop, one, other: other.iteration };
  }
  return undefined;
}

/** Some file systems ignore case and Unicode normalization. */
function spellingOf(path: string): string {
  return path.normalize().toLowerCase();
}
