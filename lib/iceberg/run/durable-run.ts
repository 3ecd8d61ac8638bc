// One run on a store: it goes on from the last commit, marks checkpoints, commits some, and hands over the outputs.
import { RecordBatch, Table } from "apache-arrow";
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
import { KeptQuestions } from "./kept-questions.ts";
import { MarkBudget } from "./mark-budget.ts";
import { PythonModules } from "./python-modules.ts";
import { type Mark, RunSaver } from "./run-saver.ts";
import { SpillingDocuments } from "./spilling-documents.ts";
import { refusal, requireWhole, someOf, takeStore } from "./take-store.ts";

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
  readonly #questions: KeptQuestions;
  readonly #modules: PythonModules;
  readonly #budget = new MarkBudget();
  #mark: Mark | undefined;
  #committed: Mark | undefined;
  /** The last commit begun. After one has failed, nobody knows which counts, and no other follows. */
  #writing: Promise<void> = Promise.resolve();
  #stopped = false;
  #dueAt = 0;

  static async open(files: Files, run: StoredRun, options: IcebergOptions): Promise<DurableRun> {
    const durable = new DurableRun(files, run, options);
    let hasBegun = false;
    try {
      hasBegun = await durable.#begin();
    } finally {
      if (!hasBegun) await durable.close();
    }
    return hasBegun ? durable : DurableRun.open(files, run, { ...options, fresh: true });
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
    this.#questions = new KeptQuestions(this.#log.files, run);
    this.#modules = new PythonModules(run);
    this.#saver = new RunSaver(this.#log.files, run, this.documents, this.files, this.#modules);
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

  keepQuestions(): Promise<void> {
    return (this.#writing = this.#writing.then(async () => {
      if (!this.#finished && this.#questions.hasNews) await this.#log.amend(await this.#questions.write());
    }));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    const mark = this.#mark;
    if (!(await this.#isSound())) return;
    const hasNews = mark && (mark !== this.#committed || this.#run.ahead.hasNews);
    await (hasNews ? this.#write(mark) : this.keepQuestions()).catch((error: Error) =>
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

  /** False if a journaled run has no use for what the store holds. */
  async #begin(): Promise<boolean> {
    const [run, workflow, modules, options] = [this.#run, this.#workflow, this.#modules, this.#options];
    const warn = (text: string): void => this.warn(text);
    const { commit, isJournaled, isStale } = await takeStore(this.#log, {
      run,
      workflow,
      modules,
      options,
      warn,
    });
    const { undoLog } = this.files;
    if (!commit) await undoLog.discard();
    // A finished store may be read-only, and has nothing to take back.
    else if (commit.progress?.finished) await undoLog.discard().catch(() => {});
    else await undoLog.recover(commit.progress?.settled, warn);
    if (isStale || (isJournaled && commit?.progress?.finished)) return false;
    for (const loop of run.loops.values()) loop.requireStorable();
    if (commit && !(await this.#goOnFrom(commit, isJournaled))) return false;
    this.#startClock();
    return true;
  }

  async #goOnFrom(commit: Commit, isJournaled: boolean): Promise<boolean> {
    const { progress } = commit;
    const { job, inputs } = this.#run;
    await requireWhole(this.#log.files, commit);
    const tables = new Map(commit.tables.map((table) => [table.name, table]));
    if (!progress) return this.#questions.restore(tables).then(() => true);
    // Comparing them would use up the rows that a new beginning needs.
    if (isJournaled && !progress.inputs.every(({ id }) => isRereadable(inputs?.[id]))) return false;
    const changes = [
      ...(await this.files.adopt(tables, !isJournaled && this.#options.resume === true)),
      ...(await this.#saver.inputs.adopt(progress.inputs)),
    ];
    const gone = await this.files.goneOutputs(progress.finished);
    if (isJournaled && (changes.length + gone.length > 0 || !(await job!.continue(progress.run!))))
      return false;
    if (changes.length > 0) {
      throw refusal(this.#log.files, `was made from other input: ${someOf(changes)}; ${FRESH} starts over`);
    }
    if (gone.length > 0) this.warn(`what it wrote to ${someOf(gone)} is gone; ${FRESH} writes it again`);
    await this.#questions.restore(tables);
    this.from = await this.#saver.restore(tables, progress);
    this.#finished = progress.finished;
    const iterations = progress.nest.map(({ loop, iteration }) => ({ loop, iteration }));
    this.#options.onResume?.({ finished: progress.finished, iterations });
    return true;
  }

  #wantsMark(position: number): boolean {
    if (this.#finished) return false;
    const now = performance.now();
    if (now >= this.#dueAt || this.files.isHeavy || this.#budget.allows(now)) return true;
    // There are only so many checkpoints outside the loops, and a whole loop may lie before one.
    return !this.#run.schedule.regions[position]?.loops.length;
  }

  async #reach(checkpoint: Checkpoint, mustLast: boolean): Promise<void> {
    if (this.#finished || !(await this.#run.mayCommit(mustLast))) return;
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
      tables.push(...(await this.#questions.write()));
      await this.#log.commit({
        workflow: this.#workflow,
        progress: { ...progress, run: this.#run.job?.run },
        tables,
      });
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

function isRereadable(rows: InputRows | undefined): boolean {
  return Array.isArray(rows) || Table.isTable(rows) || RecordBatch.isRecordBatch(rows);
}
