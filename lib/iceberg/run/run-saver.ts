// Turns a run into a commit's contents in two steps. A mark notes a checkpoint in memory; its tables can be
// written at any later time, as when the run has gone on from there and failed.
import type { Checkpoint } from "../../../actors/store.ts";
import type { Cut } from "../../run/storage/store.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import type { Progress } from "../commits/commit.ts";
import type { Files } from "../files/files.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { CallerInputs } from "./caller-inputs.ts";
import type { Covers, FileHistory } from "./file-history.ts";
import { LoopSaver, type SavedLoops } from "./loop-saver.ts";
import type { PythonModules } from "./python-modules.ts";
import { Records, type Tables } from "./records.ts";
import { restoreRun } from "./restore-run.ts";
import { type Lengths, RunLists } from "./run-lists.ts";
import type { Snapshot } from "./spilling-document.ts";
import type { SpillingDocuments } from "./spilling-documents.ts";
import { StateTables } from "./state-tables.ts";

export interface Mark {
  readonly checkpoint: Checkpoint;
  readonly loops: SavedLoops;
  readonly documents: readonly Snapshot[];
  readonly counts: Pick<Progress, "runs" | "iterations">;
  /** How many there had been. */
  readonly fileUses: number;
  readonly lists: Lengths;
  readonly generators: string | undefined;
  readonly modules: Progress["modules"];
}

export class RunSaver {
  readonly inputs: CallerInputs;
  readonly #run: StoredRun;
  readonly #documents: SpillingDocuments;
  readonly #history: FileHistory;
  readonly #modules: PythonModules;
  readonly #loops: LoopSaver;
  readonly #stateTables: StateTables;
  readonly #ahead: Records;
  readonly #lists: RunLists;

  constructor(
    files: Files,
    run: StoredRun,
    documents: SpillingDocuments,
    history: FileHistory,
    modules: PythonModules,
  ) {
    this.#modules = modules;
    this.inputs = new CallerInputs(run);
    this.#run = run;
    this.#documents = documents;
    this.#history = history;
    this.#loops = new LoopSaver(run, documents);
    this.#stateTables = new StateTables(files);
    this.#ahead = new Records(files, "ahead");
    this.#lists = new RunLists(files, run);
  }

  async mark(checkpoint: Checkpoint): Promise<Mark> {
    const { tally, hosts } = this.#run;
    return {
      checkpoint,
      documents: this.#documents.snapshots(),
      counts: { runs: [...tally.runs], iterations: [...tally.iterations] },
      fileUses: this.#history.count,
      lists: this.#lists.lengths(),
      loops: await this.#loops.save(checkpoint),
      generators: hosts.seededOutside([]).length > 0 ? await hosts.saveGenerators() : undefined,
      modules: await this.#modules.list(),
    };
  }

  /** One call at a time, each for a commit, with marks in their order. */
  async write(mark: Mark): Promise<{ progress: Progress; tables: StoredTable[] }> {
    const { checkpoint } = mark;
    const finished = checkpoint.position === this.#run.schedule.regions.length;
    // Lanes go on working meanwhile, so what is covered is decided before anything is awaited.
    const ahead = this.#run.ahead.cut(checkpoint);
    // Warnings do not say which lane they are from. One too many does no harm.
    const lengths =
      ahead.records.length > 0 ? { ...this.#lists.lengths(), failures: mark.lists.failures } : mark.lists;
    const { tables, settled } = await this.#history.cut(this.#coverage(mark, ahead));
    if (ahead.keep === 0) this.#ahead.clear();
    for (const snapshot of mark.documents) tables.push(await snapshot());
    tables.push(
      ...(await this.#stateTables.write(mark.loops.states)),
      ...(await this.#ahead.append(ahead.records)),
      ...(await this.#lists.write(lengths)),
    );
    const [own, ...aside] = mark.loops.places;
    const place = { finished, ...own!, ...(aside.length > 0 && { aside }), done: checkpoint.done?.slice() };
    const { counts, generators, modules } = mark;
    return {
      progress: { ...place, ...counts, settled, inputs: this.inputs.before(checkpoint), generators, modules },
      tables,
    };
  }

  async restore(tables: Tables, progress: Progress): Promise<Checkpoint> {
    await this.#lists.restore(tables);
    const from = await restoreRun(this.#run, this.#documents, this.#stateTables, tables, progress);
    // Last, since each `initialization` that ran again may have seeded them or drawn from them.
    if (progress.generators) await this.#run.hosts.restoreGenerators(progress.generators);
    this.#run.ahead.restore(await this.#ahead.adopt(tables));
    return from;
  }

  /** All that came before the mark, but inside its concurrent loops just the iterations that the commit holds. */
  #coverage({ loops, fileUses }: Mark, ahead: Cut): Covers {
    const { graph, schedule } = this.#run;
    const concurrent = loops.places.flatMap(({ position, nest }) => {
      const around = schedule.regions[position]?.loops ?? [];
      const loop = around.at(-1);
      return loop === undefined || concurrencyOf(graph, loop) === 1
        ? []
        : { loop, depth: around.length - 1, nest };
    });
    return (number, iterations) => {
      const entry = concurrent.find(
        ({ loop, depth, nest }) =>
          iterations[depth]?.loop === loop &&
          nest.every((each, at) => at === depth || each.iteration === iterations[at]?.iteration),
      );
      if (!entry) return number < fileUses;
      const { depth, nest } = entry;
      return iterations[depth]!.iteration < (nest[depth]?.iteration ?? 0) || ahead.holds(iterations);
    };
  }
}
