// One run on a store: it goes on from the last commit, marks checkpoints, commits some, and hands over the outputs.
import type { Checkpoint, Committer } from "../../../actors/store.ts";
import type { OpenStore, Output, StoredRun } from "../../run/storage/store.ts";
import type { InputRows } from "../../tables/input-batches.ts";
import { outputUris } from "../../workflow/plan/uris.ts";
import { CommitLog } from "../commits/commit-log.ts";
import type { Commit, Fingerprint } from "../commits/commit.ts";
import type { Files } from "../files/files.ts";
import { FRESH, type IcebergOptions } from "../options.ts";
import { FileHistory } from "./file-history.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { handOver } from "./hand-over.ts";
import { MarkBudget } from "./mark-budget.ts";
import { type Mark, RunSaver } from "./run-saver.ts";
import { SpillingDocuments } from "./spilling-documents.ts";
import { refusal, someOf, takeStore } from "./take-store.ts";

const MiB = 2 ** 20;

export class DurableRun implements OpenStore {
  readonly documents: SpillingDocuments;
  readonly files: FileHistory;
  readonly commitEvery: number;
  /** It marks more checkpoints than it commits, so that `stop` has a late one. */
  readonly committer: Committer = {
    isDue: (position) => this.#wantsMark(position),
    commit: (checkpoint, mustLast) => this.#reach(checkpoint, mustLast),
  };
  from: Checkpoint | undefined;
  #finished = false;
  readonly #run: StoredRun;
  readonly #options: IcebergOptions;
  readonly #workflow: Fingerprint;
  readonly #log: CommitLog;
  readonly #saver: RunSaver;
  readonly #budget = new MarkBudget();
  #mark: Mark | undefined;
  #committed: Mark | undefined;
  /** The last commit begun. After one has failed, nobody knows which counts, and no other follows. */
  #writing: Promise<void> = Promise.resolve();
  #stopped = false;
  #dueAt = 0;

  static async open(files: Files, run: StoredRun, options: IcebergOptions): Promise<DurableRun> {
    const durable = new DurableRun(files, run, options);
    try {
      await durable.#begin();
      return durable;
    } catch (error) {
      await durable.close();
      throw error;
    }
  }

  private constructor(files: Files, run: StoredRun, options: IcebergOptions) {
    const loopOutputs = new Set([...run.graph.ends.keys()].map((loop) => outputUris(loop).result));
    this.commitEvery = options.commitEvery ?? 1000;
    this.#run = run;
    this.#options = options;
    this.#workflow = fingerprintOf(run);
    this.#log = new CommitLog(files, (text) => this.warn(text));
    this.documents = new SpillingDocuments(this.#log.files, options.bufferBytes ?? 32 * MiB, loopOutputs);
    this.files = new FileHistory(this.#log, run.directory, run.signal);
    this.#saver = new RunSaver(this.#log.files, run, this.documents, this.files);
  }

  get finished(): boolean {
    return this.#finished;
  }

  isDue(): boolean {
    return performance.now() >= this.#dueAt || this.files.isHeavy;
  }

  /** Whether it is due or not. */
  commit(checkpoint: Checkpoint): Promise<void> {
    return this.#reach(checkpoint, true);
  }

  watchInput(id: string): InputRows {
    return this.#saver.inputs.watch(id);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    const mark = this.#mark;
    if (!mark || !(await this.#isSound())) return;
    if (mark === this.#committed && !this.#run.ahead.hasNews) return;
    await this.#write(mark).catch((error: Error) =>
      this.warn(`the work since its last commit could not be kept. ${error.message}`),
    );
  }

  async finish(): Promise<ReadonlyMap<string, Output>> {
    const { graph, schedule } = this.#run;
    if (!this.#finished) await this.commit({ position: schedule.regions.length, reentry: undefined });
    return handOver(this.documents, graph.outputs, this.#options.outputBytes ?? 256 * MiB);
  }

  async close(): Promise<void> {
    this.#stopped = true;
    // Files that cannot go back now do so when the next run begins.
    await this.files.close(await this.#isSound()).catch(() => {});
    await this.#log.close();
  }

  warn(text: string): void {
    this.#run.warn({ message: `the store "${this.#log.files.location}": ${text}` });
  }

  async #begin(): Promise<void> {
    const commit = await takeStore(this.#log, this.#workflow, this.#options, (text) => this.warn(text));
    const { undoLog } = this.files;
    if (!commit) await undoLog.discard();
    // A finished store may be read-only, and has nothing to take back.
    else if (commit.progress?.finished) await undoLog.discard().catch(() => {});
    else await undoLog.recover(commit.progress?.settled);
    if (commit) await this.#goOnFrom(commit);
    for (const loop of this.#run.loops.values()) loop.requireStorable();
    this.#startClock();
  }

  async #goOnFrom({ progress, tables }: Commit): Promise<void> {
    if (!progress) return;
    const byName = new Map(tables.map((table) => [table.name, table]));
    const changes = [
      ...(await this.files.adopt(byName)),
      ...(await this.#saver.inputs.adopt(progress.inputs)),
    ];
    if (changes.length > 0) {
      throw refusal(this.#log.files, `was made from other input: ${someOf(changes)}; ${FRESH} starts over`);
    }
    this.from = await this.#saver.restore(byName, progress);
    this.#finished = progress.finished;
    const iterations = progress.nest.map(({ loop, iteration }) => ({ loop, iteration }));
    this.#options.onResume?.({ finished: progress.finished, iterations });
  }

  #wantsMark(position: number): boolean {
    if (this.#finished) return false;
    const now = performance.now();
    if (now >= this.#dueAt || this.files.isHeavy || this.#budget.allows(now)) return true;
    // There are only so many checkpoints outside the loops, and a whole loop may lie before one.
    return !this.#run.schedule.regions[position]?.loops.length;
  }

  async #reach(checkpoint: Checkpoint, mustLast: boolean): Promise<void> {
    if (this.#finished || (await this.#run.mayCommit?.(mustLast)) === false) return;
    const began = performance.now();
    const mark = await this.#saver.mark(checkpoint);
    if (this.#stopped) return;
    this.#mark = mark;
    if (mustLast || this.isDue()) await this.#write(mark);
    else this.#budget.spend(began, performance.now(), mark.loops.size);
  }

  #write(mark: Mark): Promise<void> {
    return (this.#writing = this.#writing.then(async () => {
      const { progress, tables } = await this.#saver.write(mark);
      await this.#log.commit({ workflow: this.#workflow, progress, tables });
      await this.files.undoLog.clearSettled();
      this.#committed = mark;
      this.#finished = progress.finished;
      this.#startClock();
    }));
  }

  #isSound(): Promise<boolean> {
    return this.#writing.then(
      () => true,
      () => false,
    );
  }

  /** From the end of a commit, so that a slow disk cannot leave a run no time to work. */
  #startClock(): void {
    this.#dueAt = this.#finished ? Infinity : performance.now() + this.commitEvery;
  }
}
