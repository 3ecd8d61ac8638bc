// The files that one attempt at a range replaces. They stay if its range is committed, and go back otherwise.
// A later attempt fences this one by removing its marker and its drafts, so a worker that thaws renames nothing.
import type { OutputNote } from "../../files/file-ledger.ts";
import type { Files } from "../../iceberg/files/files.ts";
import { type UndoEntry, UndoLog } from "../../iceberg/run/undo-log.ts";
import { attemptsFolder, loopPath, rangePath } from "../layout.ts";
import type { RangeTask } from "../protocol.ts";
import { readRecord } from "../records.ts";
import type { StoredRange } from "./stored-range.ts";

/** Where an entry's attempts are, and what their paths start from. */
export interface AttemptsPlace {
  readonly files: Files;
  readonly entry: string;
  readonly directory: string | undefined;
}

export class RangeAttempt {
  readonly #place: AttemptsPlace;
  readonly #task: RangeTask;
  readonly #folder: string;
  readonly #log: UndoLog;
  /** Of the iteration that is under way. */
  readonly #unfinished: UndoEntry[] = [];
  #undone: readonly number[] = [];

  /** A later attempt has a higher `rank`. */
  constructor(
    place: AttemptsPlace,
    task: RangeTask,
    readonly rank: number,
  ) {
    this.#place = place;
    this.#task = task;
    this.#folder = `${attemptsFolder(task.entry, task.first)}/${rank}`;
    this.#log = new UndoLog(place.files, `${this.#folder}/undo`, place.directory, () => this.requireOwner());
  }

  /** Takes over from earlier attempts. One of them may have committed the range by then. */
  async begin(): Promise<void> {
    const { files, entry } = this.#place;
    await files.write(`${this.#folder}/owner`, Uint8Array.of(), { durable: false });
    const others = (await attemptsUnder(files, attemptsFolder(entry, this.#task.first))).filter(
      ({ rank }) => rank !== this.rank,
    );
    const isOver = !(await files.read(loopPath(entry, this.#task.submission.definition)));
    if (isOver || others.some(({ rank }) => rank > this.rank)) await files.remove(`${this.#folder}/owner`);
    await this.requireOwner();
    this.#undone = await settle(this.#place, others);
  }

  hasUndone({ rank }: StoredRange): boolean {
    return this.#undone.includes(rank ?? -1);
  }

  async requireOwner(): Promise<void> {
    if (!(await this.#place.files.read(`${this.#folder}/owner`)))
      throw new Error("the range has gone to another worker");
  }

  async expect(draft: string): Promise<void> {
    await this.#log.expect(draft);
  }

  async replace(note: OutputNote): Promise<void> {
    const entry = await this.#log.replace(note);
    if (!note.keepOnFailure) this.#unfinished.push(entry);
  }

  async finishIteration(): Promise<void> {
    await this.#log.settle(this.#unfinished.splice(0));
  }

  async undoIteration(): Promise<void> {
    // First, since an attempt that has been fenced off gets no further.
    await this.#log.dropExpected();
    await this.#log.undo(this.#unfinished.splice(0));
  }

  /** With its range committed, or with no iteration finished. */
  async end(): Promise<void> {
    await this.#log.dropExpected();
    await this.#log.discard();
    await this.#place.files.remove(`${this.#folder}/owner`);
  }
}

/** Between two rounds of ranges, for the attempts that were lost and never made again. */
export async function settleAttempts(place: AttemptsPlace): Promise<void> {
  await settle(place, await attemptsUnder(place.files, attemptsFolder(place.entry)));
}

interface Found {
  readonly folder: string;
  readonly first: number;
  readonly rank: number;
}

/** The latest first. */
async function attemptsUnder(files: Files, folder: string): Promise<Found[]> {
  const found = new Map<string, Found>();
  for (const path of (await files.list(folder)).keys()) {
    const [, own, first, rank] = /^(.*\/attempts\/(\d+)\/(\d+))\//.exec(path) ?? [];
    if (own) found.set(own, { folder: own, first: Number(first), rank: Number(rank) });
  }
  return [...found.values()].toSorted((a, b) => b.rank - a.rank);
}

/** Gives the ranks of those whose files went back. */
async function settle(
  { files, entry, directory }: AttemptsPlace,
  attempts: readonly Found[],
): Promise<number[]> {
  const undone = [];
  for (const { folder, first, rank } of attempts) {
    await files.remove(`${folder}/owner`);
    const range = await readRecord<StoredRange>(files, rangePath(entry, first));
    const log = new UndoLog(files, `${folder}/undo`, directory, async () => {});
    await (range?.rank === rank ? log.discard() : log.recover());
    if (range?.rank !== rank) undone.push(rank);
  }
  return undone;
}
