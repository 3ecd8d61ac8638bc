// The one place where all uses of files in a run meet, from any lane or thread, so that none clashes unnoticed.
import type { FileKeeper, FileLedger, FileNote, InputNote, Iterations, OutputNote } from "./file-ledger.ts";

export interface RunFilesOptions {
  readonly directory: string | undefined;
  readonly keeper: FileKeeper;
  readonly isConcurrent: (loop: string) => boolean;
  readonly warn: (warning: { operator: string; message: string }) => void;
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
  #closed = false;

  constructor(options: RunFilesOptions) {
    this.directory = options.directory;
    this.#options = options;
    for (const note of options.keeper.written ?? []) this.#remember(note);
  }

  async note(given: FileNote): Promise<void> {
    const { resolvePath } = await import("./file-system.ts");
    const resolve = (path: string): string => resolvePath(this.directory, path);
    if (this.#closed) throw new Error("the run is over");
    if (given.kind === "listing") {
      return this.#options.keeper.note?.({ ...given, paths: given.paths.map(resolve) });
    }
    const note = { ...given, path: resolve(given.path) };
    const spelling = spellingOf(note.path);
    const work = Promise.resolve(this.#turns.get(spelling)).then(() =>
      note.kind === "input" ? this.#read(note) : this.#write(note),
    );
    const turn = work.catch(() => {});
    this.#turns.set(spelling, turn);
    await turn;
    if (this.#turns.get(spelling) === turn) this.#turns.delete(spelling);
    return work;
  }

  /** Afterwards no file is replaced any more. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#turns.values());
  }

  async #read(note: InputNote): Promise<void> {
    if (note.iterations.some(({ loop }) => this.#options.isConcurrent(loop))) {
      const write = this.#writes.get(spellingOf(note.path))?.find(({ path }) => path === note.path);
      if (write) this.#requireApart(note, write);
      const other = this.#readers.get(note.path)?.findLast((reader) => this.#beside(reader, note));
      this.#readers.set(note.path, other ? [other, note] : [note]);
    }
    await this.#options.keeper.note?.(note);
  }

  async #write(note: OutputNote): Promise<void> {
    const { isSameFile, removeDraft } = await import("./drafts.ts");
    for (const reader of this.#readers.get(note.path) ?? []) this.#requireApart(reader, note);
    for (const earlier of this.#writes.get(spellingOf(note.path)) ?? []) {
      if (note.values === undefined || earlier.values === undefined) continue;
      if (earlier.path !== note.path && !(await isSameFile(earlier.path, note.path))) continue;
      this.#writeAgain(earlier, note);
      // As without concurrency, the rows of the highest iteration stay.
      const beside = this.#beside(earlier, note);
      if (beside && beside.one > beside.other && note.draft) return removeDraft(note.draft);
    }
    await this.#options.keeper.replace(note);
    this.#remember(note);
  }

  #writeAgain(earlier: OutputNote, note: OutputNote): void {
    const { path, operator, values } = note;
    const advice = "Add a variable such as {i} to the path.";
    if (earlier.operator === operator && earlier.values !== values) {
      throw new Error(`Both ${earlier.values} and ${values} lead to "${path}". ${advice}`);
    }
    const beside = note.elsewhere && this.#beside(earlier, note);
    if (beside) {
      const both = `Iterations ${beside.one} and ${beside.other} of ${JSON.stringify(beside.loop)}`;
      throw new Error(`${both} both write "${path}", and workers keep no order among them. ${advice}`);
    }
    const message =
      earlier.operator === operator
        ? `"${path}" is written again, and keeps only the last iteration's rows. For a file each, put a variable such as {i} in the path.`
        : `"${path}" is also written by "${earlier.operator}", and keeps only the rows of whichever ends last.`;
    this.#options.warn({ operator, message });
  }

  #requireApart(read: InputNote, write: OutputNote): void {
    const beside = this.#beside(read, write);
    if (!beside) return;
    throw new Error(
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
    const spelling = spellingOf(note.path);
    const others = this.#writes.get(spelling)?.filter(({ path }) => path !== note.path) ?? [];
    this.#writes.set(spelling, [...others, note]);
  }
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
