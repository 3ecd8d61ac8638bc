// Runs a range's iterations in an ordinary lane, and commits them once.
import type { Table } from "apache-arrow";
import { causesOf, fatal } from "../../../actors/fatal.ts";
import type { FileKeeper } from "../../files/file-ledger.ts";
import { RunFiles } from "../../files/run-files.ts";
import { type Done, type Lanes, MOST_LANES, type Tables } from "../../lanes/lane.ts";
import { openLocalLanes } from "../../lanes/local-lanes.ts";
import { questionsOf } from "../../lanes/open-questions.ts";
import { Assembly } from "../../run/assembly.ts";
import { BudgetSpent } from "../../run/attempts/call-errand.ts";
import { Hosts } from "../../run/hosts.ts";
import { Lifetime } from "../../run/lifetime.ts";
import type { Parts } from "../../run/loops/split-each.ts";
import { prepare, type Prepared } from "../../run/prepare.ts";
import { Questions } from "../../run/questions/questions.ts";
import { Reporter } from "../../run/reporter.ts";
import type { RunLedger } from "../../steps/run-ledger.ts";
import { holdSecrets } from "../../validation/blank.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import { lookUp } from "../../workflow/graph.ts";
import type { Definition } from "../definition.ts";
import type { RangeDone, RangeTask } from "../protocol.ts";
import type { RangeAttempt } from "../ranges/range-attempt.ts";
import { RangeWriter } from "../ranges/range-writer.ts";
import type { StoredLoop } from "../ranges/stored-loop.ts";
import { FOR_BUDGET, type Waiting } from "../ranges/stored-range.ts";
import { RANGE_MS } from "../workflow/range-queue.ts";
import type { ActivityContext } from "./channel.ts";
import { ledgerFor } from "./worker-ledger.ts";

/** A range that reaches either of these is committed as far as it has come. */
const LONGEST_MS = 2 * RANGE_MS;
const MOST_BYTES = 64 * 2 ** 20;

export interface LoadedLoop extends Definition, Pick<StoredLoop, "loop" | "seeded"> {
  readonly key: string;
  readonly input: Table;
  readonly sides: Tables;
  parts?: Parts | undefined;
  /** Left by a range that ended well, so that `setup` runs once on this thread. */
  ready?: Ready | undefined;
}

interface Ready {
  readonly hosts: Hosts;
  prepared?: Prepared;
  print: (text: string) => void;
}

export class RangeComputation {
  readonly #writer: RangeWriter;
  readonly #lifetime = new Lifetime();
  readonly #reporter = new Reporter((warning) => this.#writer.warn(warning));
  readonly #ready: Ready;
  readonly #ledger: RunLedger;
  readonly #questions: Questions;
  #hasEndedWell = false;
  #started = performance.now();
  #ending: Promise<void> | undefined;

  constructor(
    readonly task: RangeTask,
    readonly loaded: LoadedLoop,
    readonly attempt: RangeAttempt | undefined,
    readonly context: ActivityContext,
  ) {
    const { job, print, tell, signal } = context;
    this.#writer = new RangeWriter(task, attempt);
    const ready: Ready = loaded.ready ?? {
      hosts: new Hosts({ ...loaded.options, print: (text) => ready.print(text) }),
      print,
    };
    [this.#ready, ready.print, loaded.ready] = [ready, print, undefined];
    this.#ledger = ledgerFor(job);
    this.#questions = new Questions({ journal: job, job: job?.ticket.name }, this.#reporter);
    if (job) job.onAnswer = this.#questions.onAnswer;
    this.#lifetime.atEnd(() => this.#questions.end());
    this.#lifetime.atEnd(() => (this.#hasEndedWell ? void (loaded.ready = ready) : ready.hosts.close()));
    this.#reporter.events.subscribe(tell);
    signal.addEventListener("abort", () => void this.#end());
  }

  async compute(): Promise<RangeDone> {
    const [iterated] = await Promise.allSettled([this.#iterate()]);
    this.#hasEndedWell = iterated.status === "fulfilled";
    await this.#end();
    const isSpent = (error: unknown): boolean => causesOf(error).some((each) => each instanceof BudgetSpent);
    if (iterated.status === "fulfilled") return (await this.#commit(iterated.value))!;
    if (isSpent(iterated.reason)) return (await this.#commit(FOR_BUDGET))!;
    // A failure, a cancel and a worker's shutdown keep the iterations that are finished. If that fails too, the next
    // attempt or the next run takes the files back.
    await this.#commit(undefined).catch(() => {});
    throw iterated.reason;
  }

  /** Gives what the iteration after the last waits for, if it has parked. */
  async #iterate(): Promise<Waiting | undefined> {
    const { task, context } = this;
    const [writer, { loop }] = [this.#writer, this.loaded];
    const { lane, parts } = await this.#open();
    const longest = Math.min(LONGEST_MS, task.submission.commitEvery ?? Infinity);
    this.#started = performance.now();
    do {
      context.signal.throwIfAborted();
      const iteration = writer.end;
      context.moveTo([{ loop, iteration }]);
      context.tell({ type: "iterationRan", loop, iteration, phase: "started", total: parts.count });
      const result = await lane.run({
        iteration,
        rows: parts.rows(iteration),
        variables: parts.variables(iteration),
      });
      // Each one, since a range that is cut short commits what it has.
      await lane.check?.();
      if (result.status === "failed") throw result.error;
      if (result.status === "parked") {
        await this.#noteModules();
        const tokens = questionsOf(result).map(({ id }) => this.#questions.open.get(id)?.token ?? "");
        return { questions: result.questions, tokens };
      }
      await this.#add(iteration, result);
      // A failure or a cancel may leave no interpreter to ask at the end.
      if (iteration === task.first) await this.#noteModules();
    } while (
      writer.end < task.end &&
      writer.skipped <= (task.skipsLeft ?? Infinity) &&
      performance.now() - this.#started < longest &&
      writer.weight < MOST_BYTES
    );
    if (writer.end > task.first + 1) await this.#noteModules();
    return undefined;
  }

  async #open(): Promise<{ lane: Lanes; parts: Parts }> {
    const { task, loaded } = this;
    const { workflow, options, loop, sides, seeded = [] } = loaded;
    const { job, signal } = this.context;
    const [{ hosts }, lifetime, reporter] = [this.#ready, this.#lifetime, this.#reporter];
    signal.throwIfAborted();
    const prepared = (this.#ready.prepared ??= await prepare(workflow, options, hosts));
    signal.throwIfAborted();
    const files = new RunFiles({
      directory: options.directory,
      keeper: keeperOf(this.#writer, this.attempt),
      isConcurrent: (id) => concurrencyOf(prepared.graph, id) > 1,
    });
    const ofJob = { ledger: this.#ledger, questions: this.#questions, hasJournal: job !== undefined };
    const assembly = new Assembly({ ...prepared, ...ofJob, hosts, lifetime, reporter, files });
    const run = {
      graph: assembly.graph,
      loops: assembly.loops,
      schedule: { regions: [], loopStartStateUris: new Map() },
    };
    await this.#questions.begin({ run, store: {}, job, clock: assembly.clock });
    const span = { first: task.first, end: task.end, skipsLeft: task.skipsLeft ?? Infinity };
    const alone = { outer: undefined, streamed: [], room: MOST_LANES, isDurable: false };
    const lane = await openLocalLanes(assembly, { ...alone, loop, sides, span, seeded });
    lifetime.atEnd(() => Promise.all([lane.close(), files.close()]));
    loaded.parts ??= (await lookUp(assembly.loops, loop).createEntry(loaded.input, undefined)).parts!;
    return { lane, parts: loaded.parts };
  }

  async #add(iteration: number, result: Done): Promise<void> {
    const [{ loop }, { tell }] = [this.loaded, this.context];
    await this.attempt?.finishIteration();
    this.#writer.add(result);
    const total = this.loaded.parts!.count;
    if (!result.skipped) return tell({ type: "iterationRan", loop, iteration, phase: "finished", total });
    const { operator = loop, reason: message, attempts } = result.skipped;
    tell({ type: "iterationSkipped", loop, iteration, operator, message, attempts });
  }

  async #noteModules(): Promise<void> {
    const { version, directory } = this.loaded.options;
    if (version === undefined)
      await this.#writer.noteModules(await this.#ready.hosts.moduleDigests(), directory);
  }

  #end(): Promise<void> {
    void this.#ledger.halt();
    return (this.#ending ??= this.#lifetime.end().then(() => this.#ledger.close()));
  }

  /** Gives nothing if there was nothing to commit. */
  async #commit(waiting: Waiting | undefined): Promise<RangeDone | undefined> {
    const [writer, { attempt }, { files, job }] = [this.#writer, this, this.context];
    const count = writer.end - this.task.first;
    const millisecondsEach = (performance.now() - this.#started) / (count + (waiting ? 1 : 0));
    await attempt?.undoIteration();
    // The journal refuses this once the range has gone to another worker.
    await job?.addDone(count, writer.skipped);
    writer.calls = this.#ledger.steps;
    // Hosts that are closed no longer have them blanked.
    const release = holdSecrets([...this.#ready.hosts.secrets]);
    const committing = count > 0 ? writer.commit(files, millisecondsEach) : attempt?.end();
    const done = (await Promise.resolve(committing).finally(release)) ?? undefined;
    if (!waiting || (done && done.end !== writer.end)) return done;
    return { ...(await writer.next(waiting).commit(files, millisecondsEach)), skipped: done?.skipped };
  }
}

function keeperOf(writer: RangeWriter, attempt: RangeAttempt | undefined): FileKeeper {
  return {
    note: (note) => writer.note(note),
    expect: (draft) => attempt?.expect(draft),
    async replace(note) {
      // Losing the range, or the store, is nothing that the body could retry or skip.
      await attempt!.replace(note).catch((error: unknown) => {
        throw fatal(error);
      });
      await writer.note(note);
    },
  };
}
