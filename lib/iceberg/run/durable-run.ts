// One run on a store: it goes on from the last commit, commits at checkpoints, and hands over the outputs.
import type { Checkpoint, Committer } from "../../../actors/store.ts";
import { outputUris } from "../../workflow/plan/uris.ts";
import type { OpenStore, Output, StoredRun } from "../../run/storage/store.ts";
import { lookUp } from "../../workflow/graph.ts";
import { CommitLog } from "../commits/commit-log.ts";
import type { Commit, Fingerprint } from "../commits/commit.ts";
import type { Files } from "../files/files.ts";
import type { IcebergOptions } from "../options.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { handOver } from "./hand-over.ts";
import { InputFiles, INPUTS } from "./input-files.ts";
import { LoopSaver } from "./loop-saver.ts";
import { restoreRun } from "./restore-run.ts";
import { SpillingDocuments } from "./spilling-documents.ts";
import { StateTables } from "./state-tables.ts";
import { refusal, someOf, takeStore } from "./take-store.ts";

const MiB = 2 ** 20;

export class DurableRun implements OpenStore, Committer {
  readonly documents: SpillingDocuments;
  readonly committer = this;
  from: Checkpoint | undefined;
  readonly #run: StoredRun;
  readonly #options: IcebergOptions;
  readonly #workflow: Fingerprint;
  readonly #log: CommitLog;
  readonly #inputs: InputFiles;
  readonly #stateTables: StateTables;
  readonly #loops: LoopSaver;
  #finished = false;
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
    this.#run = run;
    this.#options = options;
    this.#workflow = fingerprintOf(run);
    this.#log = new CommitLog(files);
    this.documents = new SpillingDocuments(this.#log.files, options.bufferBytes ?? 32 * MiB, loopOutputs);
    this.#inputs = new InputFiles(this.#log.files, run);
    this.#stateTables = new StateTables(this.#log.files);
    this.#loops = new LoopSaver(run, this.documents);
  }

  noteInput(path: string): Promise<void> {
    return this.#inputs.note(path);
  }

  isDue(): boolean {
    return performance.now() >= this.#dueAt;
  }

  async commit(checkpoint: Checkpoint): Promise<void> {
    const { schedule, tally } = this.#run;
    const { position, reentry } = checkpoint;
    const finished = position === schedule.regions.length;
    const { nest, states } = await this.#loops.save(checkpoint);
    const counts = { runs: [...tally.runs], iterations: [...tally.iterations] };
    const tables = [
      ...(await this.documents.flush()),
      ...(await this.#stateTables.write(states)),
      ...(await this.#inputs.flush()),
    ];
    const progress = { finished, position, jumped: reentry !== undefined, nest, ...counts };
    await this.#log.commit({ workflow: this.#workflow, progress, tables });
    this.#finished = finished;
    this.#startClock();
  }

  async finish(): Promise<ReadonlyMap<string, Output>> {
    const { graph, schedule } = this.#run;
    if (!this.#finished) await this.commit({ position: schedule.regions.length, reentry: undefined });
    return handOver(this.documents, graph.outputs, this.#options.outputBytes ?? 256 * MiB);
  }

  close(): Promise<void> {
    return this.#log.close();
  }

  async #begin(): Promise<void> {
    const { loops } = this.#run;
    const warn = (text: string): void =>
      this.#run.warn({ message: `the store "${this.#log.files.location}": ${text}` });
    const commit = await takeStore(this.#log, this.#workflow, this.#options, warn);
    if (commit) await this.#goOnFrom(commit);
    for (const loop of loops.values()) loop.requireStorable();
    this.#startClock();
  }

  async #goOnFrom({ progress, tables }: Commit): Promise<void> {
    if (!progress) return;
    const byName = new Map(tables.map((table) => [table.name, table]));
    const changes = byName.has(INPUTS) ? await this.#inputs.adopt(lookUp(byName, INPUTS)) : [];
    if (changes.length > 0) {
      throw refusal(this.#log.files, `was made from other input: ${someOf(changes)}; --fresh starts over`);
    }
    this.from = await restoreRun(this.#run, this.documents, this.#stateTables, byName, progress);
    this.#finished = progress.finished;
    const iterations = progress.nest.map(({ loop, iteration }) => ({ loop, iteration }));
    this.#options.onResume?.({ finished: progress.finished, iterations });
  }

  /** From the end of a commit, so that a slow disk cannot leave a run no time to work. */
  #startClock(): void {
    this.#dueAt = this.#finished ? Infinity : performance.now() + (this.#options.commitEvery ?? 1000);
  }
}
