// A loop that spreads, as the advancing run sees it: its lanes compute nothing, and read committed ranges.
import { lastCommit } from "../../iceberg/commits/last-commit.ts";
import type { DurableRun } from "../../iceberg/run/durable-run.ts";
import type { Files } from "../../iceberg/files/files.ts";
import type { StoredTable } from "../../iceberg/table/stored-table.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import { laneWorkflow } from "../../run/lanes/lane-workflow.ts";
import type { Done, Job, Lane } from "../../run/lanes/lane.ts";
import { sideInputsOf } from "../../workflow/loop-body.ts";
import { outputUris } from "../../workflow/plan/uris.ts";
import { Tally } from "../../run/tally.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { tableOf } from "../../tables/table-of.ts";
import { lookUp } from "../../workflow/graph.ts";
import { type Definition, saveDefinition } from "../definition.ts";
import { digestOf, ENTRIES, loopPath, rangePath } from "../layout.ts";
import type { Range, Spread, Submission } from "../protocol.ts";
import { readRange } from "../ranges/read-range.ts";
import type { StoredLoop } from "../ranges/stored-loop.ts";
import { filesUnder, type StoredRange } from "../ranges/stored-range.ts";
import { surveyRanges } from "../ranges/survey-ranges.ts";
import { encodeRecord, requireRecord } from "../records.ts";
import { Loop } from "../../run/loops/loop.ts";
import { Reporter } from "../../run/reporter.ts";
import { Lifetime } from "../../run/lifetime.ts";
import { Streams } from "../../run/streams.ts";

/** Bounds a payload. The next advance finds the others. */
const MOST_GAPS = 1000;

export interface Advancing extends Pick<Definition, "options"> {
  readonly files: Files;
  readonly submission: Submission;
  readonly run: StoredRun;
  readonly store: DurableRun;
}

export class SpreadLoop implements Lane {
  /** Set when the run was stopped here, for iterations that no range holds. */
  wanted: Spread | undefined;
  /** Set when the run was stopped by the store, which is no fault of the loop's. */
  trouble: unknown;
  readonly #loop: string;
  readonly #advancing: Advancing;
  #iterations: AsyncGenerator<Done> | undefined;
  #entry = "";
  #done: readonly Range[] = [];

  constructor(loop: string, advancing: Advancing) {
    this.#loop = loop;
    this.#advancing = advancing;
  }

  /** It stands for all the loop's lanes. Their jobs are consecutive, and a generator answers in order. */
  async run({ iteration }: Job): Promise<Done> {
    const next = await (this.#iterations ??= this.#from(iteration)).next().catch((error: unknown) => {
      this.trouble = error;
      throw error;
    });
    if (next.done) throw new Error(`no range holds iteration ${iteration}`);
    return next.value;
  }

  async close(): Promise<void> {}

  /** Loop End refused this iteration's rows. After an edit, they must be made again. */
  async discard(iteration: number): Promise<void> {
    const holding = this.#done.filter(({ first, end }) => first <= iteration && iteration < end);
    for (const { first } of holding) await this.#advancing.files.remove(rangePath(this.#entry, first));
  }

  async *#from(first: number): AsyncGenerator<Done> {
    const { files, submission, run } = this.#advancing;
    const stored = await this.#describe();
    // Data files have names of their own, so a run that starts over never meets the ranges of the one before.
    const entry = `${ENTRIES}/${digestOf(JSON.stringify([stored.loop, stored.input.files]))}`;
    const { done, missing } = await surveyRanges(
      files,
      entry,
      { first, end: await this.#count() },
      submission,
    );
    [this.#entry, this.#done] = [entry, done];
    if (missing.length > 0) {
      await files.write(loopPath(entry, submission.definition), encodeRecord(stored));
      const concurrency = concurrencyOf(run.graph, this.#loop);
      this.wanted = { entry, concurrency, missing: missing.slice(0, MOST_GAPS) };
      return;
    }

    let next = first;
    for (const each of done) {
      const range = await requireRecord<StoredRange>(files, rangePath(entry, each.first));
      if (range.end !== each.end) throw new Error(`the range from iteration ${each.first} has been replaced`);
      for (const warning of range.warnings) run.warn(warning);
      for (const [path] of range.inputs)
        await run.files.note({ kind: "input", path, operator: this.#loop, iterations: [] });
      yield* readRange(filesUnder(files, entry), range, next);
      next = range.end;
    }
  }

  async #describe(): Promise<StoredLoop> {
    const { files, options, run } = this.#advancing;
    const { commit, damage } = await lastCommit(files);
    if (damage) throw damage;
    const tables = new Map(commit?.tables.map((table) => [table.name, table]));
    const resultOf = (id: string): StoredTable => lookUp(tables, outputUris(id).result);
    const workflow = laneWorkflow(run.graph, this.#loop);
    return {
      ...saveDefinition({ workflow, options: { ...options, mode: run.plan.mode } }),
      loop: this.#loop,
      input: resultOf(this.#input),
      sides: sideInputsOf(run.graph, this.#loop).map((id) => [id, resultOf(id)]),
    };
  }

  /** How many iterations the run will ask for. */
  async #count(): Promise<number> {
    const { run, store } = this.#advancing;
    const { nodes, ends } = run.graph;
    const apart = {
      hosts: run.hosts,
      tally: new Tally(),
      reporter: new Reporter(),
      shared: { lifetime: new Lifetime() },
      parameters: {},
      streams: new Streams(),
    };
    const loop = new Loop(lookUp(nodes, this.#loop), lookUp(nodes, lookUp(ends, this.#loop)), apart);
    const table = tableOf(await store.documents.readWhole(outputUris(this.#input).result));
    const entry = await loop.createEntry(table, undefined);
    entry.namespace.release();
    return Math.min(entry.parts?.count ?? 0, loop.capOf(entry));
  }

  get #input(): string {
    return lookUp(this.#advancing.run.graph.nodes, this.#loop).inputs[0]!.from;
  }
}
