// A loop that spreads, as the advancing run sees it: its lanes compute nothing, and read committed ranges.
import { lastCommit } from "../../iceberg/commits/last-commit.ts";
import type { Files } from "../../iceberg/files/files.ts";
import type { StoredTable } from "../../iceberg/table/stored-table.ts";
import { addSteps } from "../../journal/shared-job.ts";
import type { OpenJob, Progress } from "../../steps/journal.ts";
import { laneWorkflow } from "../../workflow/lane-workflow.ts";
import type { Lanes, LaneResult, Span } from "../../lanes/lane.ts";
import { seededOutside } from "../../lanes/watch-shared.ts";
import { RunError } from "../../run/run-error.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import { lookUp } from "../../workflow/graph.ts";
import { sideInputsOf } from "../../workflow/loop-body.ts";
import { outputUris } from "../../workflow/plan/uris.ts";
import { type Definition, saveDefinition } from "../definition.ts";
import { digestOf, ENTRIES, loopPath, rangePath } from "../layout.ts";
import type { Spread, Submission } from "../protocol.ts";
import { settleAttempts } from "../ranges/range-attempt.ts";
import { type ReadIteration, readRange } from "../ranges/read-range.ts";
import type { StoredLoop } from "../ranges/stored-loop.ts";
import { filesUnder, FOR_BUDGET, type StoredRange, type Waiting } from "../ranges/stored-range.ts";
import { type Survey, surveyRanges } from "../ranges/survey-ranges.ts";
import { encodeRecord, requireRecord } from "../records.ts";

/** Bounds a payload. The next advance finds the others. */
const MOST_GAPS = 1000;

export interface Advancing {
  readonly definition: Definition;
  readonly job: OpenJob | undefined;
  readonly files: Files;
  readonly submission: Submission;
  readonly run: StoredRun;
}

type Read = Omit<ReadIteration, "result"> & { readonly result: LaneResult };

export class SpreadLoop {
  /** Set when the run was stopped here, for iterations that no range holds. */
  wanted: Spread | undefined;
  /** Set when the run was stopped by the store, which is no fault of the loop's. */
  trouble: unknown;
  /** Of the ranges that it has read, and that this submission made. */
  steps: Progress["steps"] = {};
  readonly #loop: string;
  readonly #advancing: Advancing;
  #iterations: AsyncGenerator<Read> | undefined;
  #reading: Promise<LaneResult> | undefined;
  /** The iteration that was asked for last. */
  #last = Infinity;
  #entry = "";
  #survey: Survey | undefined;

  constructor(loop: string, advancing: Advancing) {
    this.#loop = loop;
    this.#advancing = advancing;
  }

  get isSpent(): boolean {
    return this.#survey?.isSpent ?? false;
  }

  /** One reader stands for all the loop's lanes. */
  async openLanes(span: Span): Promise<Lanes> {
    return {
      run: ({ iteration }) =>
        (this.#reading = Promise.resolve(this.#reading).then(() => this.#take(span, iteration))),
      // Reading is no work that a pause would have to stop, and none of it fails in a way that a loop may skip.
      pause: async () => {},
      resume() {},
      cancelAfter() {},
      close: async () => {
        await this.#reading?.catch(() => {});
      },
    };
  }

  /** Loop End refused this iteration, so the next run must make it again. After one skip too many, all later skips. */
  async discard(iteration: number): Promise<void> {
    const done = this.#survey?.done ?? [];
    const wasSkip = done.some(({ skips }) => skips.includes(iteration));
    const refused = done.filter(
      ({ first, end, skips }) => iteration < end && (first <= iteration || (wasSkip && skips.length > 0)),
    );
    for (const { first } of refused) await this.#advancing.files.remove(rangePath(this.#entry, first));
  }

  async #take(span: Span, wanted: number): Promise<LaneResult> {
    // Iterations come in order, but for one that has had an answer. Its range no longer holds.
    if (wanted <= this.#last) this.#iterations = this.#read(span, wanted);
    this.#last = wanted;
    for (;;) {
      const next = await this.#iterations!.next().catch((error: unknown) => {
        this.trouble = error;
        throw error;
      });
      if (next.done) throw new Error(`no range holds iteration ${wanted}`);
      const { iteration, result, notes } = next.value;
      if (iteration < wanted) continue;
      for (const note of notes) {
        await Promise.resolve(this.#advancing.run.files.note({ ...note, elsewhere: true })).catch(
          async (cause: Error) => {
            await this.discard(iteration);
            throw new RunError(
              cause.message,
              { operator: note.operator, iterations: note.iterations },
              { cause },
            );
          },
        );
      }
      return result;
    }
  }

  async *#read(span: Span, from: number): AsyncGenerator<Read> {
    const { files, submission, definition, run, job } = this.#advancing;
    const stored = await this.#describe();
    // Data files have names of their own, so a run that starts over never meets the ranges of the one before.
    const entry = `${ENTRIES}/${digestOf(JSON.stringify([stored.loop, stored.input.files]))}`;
    await settleAttempts({ files, entry, directory: definition.options.directory });
    [this.#entry, this.#survey] = [entry, await surveyRanges(files, entry, span, submission, job)];
    const { done, missing, skipsLeft, isSpent, asking } = this.#survey;
    if (missing.length > 0 && !isSpent) {
      await files.write(loopPath(entry, submission.definition), encodeRecord(stored));
      const concurrency = concurrencyOf(run.graph, this.#loop);
      this.wanted = {
        entry,
        concurrency,
        missing: missing.slice(0, MOST_GAPS),
        asking: asking.slice(0, MOST_GAPS),
        skipsLeft,
      };
      return;
    }

    let next = from;
    for (const each of done.filter(({ end }) => end > from)) {
      while (next < each.first) yield parked(next++, FOR_BUDGET);
      const range = await requireRecord<StoredRange>(files, rangePath(entry, each.first));
      if (range.end !== each.end) throw new Error(`the range from iteration ${each.first} has been replaced`);
      for (const warning of range.warnings) run.warn(warning);
      Object.assign(run.hosts.modulesElsewhere, range.modules);
      if (range.submission === submission.id) this.steps = addSteps(this.steps, range.calls);
      if (range.waiting) yield parked(next, range.waiting);
      else yield* readRange(filesUnder(files, entry), range, next);
      next = range.end;
    }
    if (isSpent) while (next < span.end) yield parked(next++, FOR_BUDGET);
  }

  async #describe(): Promise<StoredLoop> {
    const { files, definition, run } = this.#advancing;
    const { commit, damage } = await lastCommit(files);
    if (damage) throw damage;
    const tables = new Map(commit?.tables.map((table) => [table.name, table]));
    const resultOf = (id: string): StoredTable => lookUp(tables, outputUris(id).result);
    const workflow = laneWorkflow(run.graph, this.#loop);
    const options = { ...definition.options, mode: run.plan.mode, inputs: undefined };
    return {
      ...saveDefinition({ ...definition, workflow, options }, run.graph),
      loop: this.#loop,
      input: resultOf(lookUp(run.graph.nodes, this.#loop).inputs[0]!.from),
      sides: sideInputsOf(run.graph, this.#loop).map((id) => [id, resultOf(id)]),
      seeded: seededOutside(run, this.#loop),
    };
  }
}

/** It has no state to go on from. */
function parked(iteration: number, { questions }: Waiting): Read {
  return { iteration, result: { status: "parked", questions, saved: "" }, notes: [] };
}
