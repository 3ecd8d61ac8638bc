// What operators tell their run about files. A note is plain JSON, since it may cross threads and processes.
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { WriteOptions } from "./file-properties.ts";

/** The iteration of each loop around an operator, outermost first. */
export type Iterations = readonly { readonly loop: string; readonly iteration: number }[];

interface Origin {
  readonly operator: string;
  readonly iterations: Iterations;
  /** It happened in another process, which has already done the renaming. */
  readonly elsewhere?: boolean;
}

/** A file that is whole, and waits under a hidden name to take its place. */
export interface Replacement {
  readonly path: string;
  readonly draft: string;
  /** The variables in the path, worded so that different values never read alike. */
  readonly values: string;
  readonly keepOnFailure?: boolean | undefined;
  readonly repeat?: WriteOptions["repeat"];
  /** It holds one iteration's rows for the file of this name beside it, and is gone once the run has completed. */
  readonly partOf?: { readonly name: string; readonly options: WriteOptions } | undefined;
}

export interface InputNote extends Origin {
  readonly kind: "input";
  readonly path: string;
}

export interface ListingNote extends Origin {
  readonly kind: "listing";
  readonly pattern: string;
  readonly paths: readonly string[];
}

/** Without a draft, the operator replaces the file itself. */
export interface OutputNote extends Origin, Partial<Replacement> {
  readonly kind: "output";
  readonly path: string;
}

export type FileNote = InputNote | ListingNote | OutputNote;

/** What a loop tells, for the files that its iterations append to. */
export interface LoopNote {
  /** An iteration is left out, or an outermost loop is over. */
  readonly kind: "skipped" | "ended";
  readonly iterations: Iterations;
}

/** A hidden file that is about to be made, and that a kill would leave behind. */
export interface DraftNote {
  readonly kind: "draft";
  readonly path: string;
}

/** An operator that replaces this file itself has finished, so whatever happens to it now is somebody else's doing. */
export interface PlacedNote {
  readonly kind: "placed";
  readonly path: string;
}

export type LedgerNote = FileNote | LoopNote | DraftNote | PlacedNote;

export interface FileLedger {
  /** What relative paths start from. Undefined for the working directory. */
  readonly directory: string | undefined;
  /** Rejects if the file's use clashes with another. A draft has taken its place once this settles. */
  note(note: LedgerNote): Awaitable<void>;
}

/** Whoever can take a run's files back. Paths are absolute. */
export interface FileKeeper {
  /** What was written before a resume. */
  readonly written?: readonly OutputNote[];
  note?(note: InputNote | ListingNote): Awaitable<void>;
  /** Before a draft is made. */
  expect?(draft: string): Awaitable<void>;
  /** Keeps what the path holds, and puts any draft in its place. */
  replace(note: OutputNote): Awaitable<void>;
  /** After a `replace` without a draft: the path now holds what the run put there. */
  placed?(path: string): Awaitable<void>;
}

/** An operator's side of the ledger. */
export interface FileNotes {
  /** Says that this file is about to be read, so that a store can refuse to resume once it has changed. */
  noteInput(path: string): Awaitable<void>;
  /** Says which files a pattern or folder gave, so that a store can refuse to resume once it gives others. */
  noteListing(pattern: string, paths: readonly string[]): Awaitable<void>;
  /** Await it before a file is replaced by renaming, and the old file is put back if that work does not last. */
  noteOutput(path: string): Awaitable<void>;
  /** Await it before making the draft for `replaceFile`, so that a store can remove it after a kill. */
  noteDraft(path: string): Awaitable<void>;
  /** As `noteOutput`, and the run does the renaming, in turn with all who write that file. */
  replaceFile(replacement: Replacement): Awaitable<void>;
}

/** `ownOutputs` gathers the paths for `notePlaced`. */
export function fileNotes(
  ledger: FileLedger,
  operator: string,
  state: { path(): Iterations } | undefined,
  ownOutputs: string[] = [],
): FileNotes {
  const origin = (): Origin => ({ operator, iterations: state?.path() ?? [] });
  return {
    noteInput: (path) => ledger.note({ kind: "input", path, ...origin() }),
    noteListing: (pattern, paths) => ledger.note({ kind: "listing", pattern, paths, ...origin() }),
    noteOutput(path) {
      ownOutputs.push(path);
      return ledger.note({ kind: "output", path, ...origin() });
    },
    noteDraft: (path) => ledger.note({ kind: "draft", path }),
    replaceFile: (replacement) => ledger.note({ kind: "output", ...replacement, ...origin() }),
  };
}

/** Nothing waits for it but the end of the run. Should it fail, the files count as the run's own. */
export function notePlaced(ledger: FileLedger, paths: readonly string[]): void {
  for (const path of new Set(paths)) Promise.resolve(ledger.note({ kind: "placed", path })).catch(() => {});
}

/** Loop End calls this before the iteration counts as done, so that a commit has its files too. */
export function noteIterationEnd(
  ledger: FileLedger,
  state: { path(): Iterations },
  { isSkipped, endsNest }: { isSkipped: boolean; endsNest: boolean },
): Awaitable<void> {
  const tell = (kind: LoopNote["kind"]): Awaitable<void> => ledger.note({ kind, iterations: state.path() });
  return andThen(isSkipped ? tell("skipped") : undefined, () => (endsNest ? tell("ended") : undefined));
}
