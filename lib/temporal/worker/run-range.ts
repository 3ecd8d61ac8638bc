// The activity that runs consecutive iterations of a loop in an ordinary lane, and commits them once.
import type { Table } from "apache-arrow";
import { fatal } from "../../../actors/fatal.ts";
import type { FileKeeper } from "../../files/file-ledger.ts";
import { RunFiles } from "../../files/run-files.ts";
import { write } from "../../operators/files/write.ts";
import { Assembly } from "../../run/assembly.ts";
import { Hosts } from "../../run/hosts.ts";
import { MOST_LANES, type Tables } from "../../lanes/lane.ts";
import { openLocalLanes } from "../../lanes/local-lanes.ts";
import { Lifetime } from "../../run/lifetime.ts";
import type { Parts } from "../../run/loops/split-each.ts";
import { prepare } from "../../run/prepare.ts";
import { Reporter } from "../../run/reporter.ts";
import { tableOf } from "../../tables/table-of.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import { lookUp } from "../../workflow/graph.ts";
import { type Definition, restoreDefinition } from "../definition.ts";
import { loopPath, rangePath } from "../layout.ts";
import type { RangeDone, RangeTask } from "../protocol.ts";
import { RangeAttempt } from "../ranges/range-attempt.ts";
import { RangeWriter } from "../ranges/range-writer.ts";
import { readWhole, type StoredLoop } from "../ranges/stored-loop.ts";
import type { StoredRange } from "../ranges/stored-range.ts";
import { readRecord, requireRecord } from "../records.ts";
import { RANGE_MS } from "../workflow/range-queue.ts";
import type { ActivityContext } from "./thread-messages.ts";

/** A range that reaches either of these is committed as far as it has come. */
const LONGEST_MS = 2 * RANGE_MS;
const MOST_BYTES = 64 * 2 ** 20;

interface LoadedLoop extends Definition, Pick<StoredLoop, "loop" | "seeded"> {
  readonly key: string;
  readonly input: Table;
  readonly sides: Tables;
  parts?: Parts | undefined;
}

/** The next range on this thread is most likely of the same loop. */
let lastLoaded: LoadedLoop | undefined;
/** An idle worker does not hold on to its tables. */
const forgetting = setTimeout(() => (lastLoaded = undefined), 60_000).unref();

export async function runRange(task: RangeTask, context: ActivityContext): Promise<RangeDone> {
  const { files, rank } = context;
  const { entry, first } = task;
  const loaded = await load(task, context);
  const { workflow, options } = loaded;
  const writes = Object.values(workflow.operators).some(({ type }) => type === write.type);
  const attempt = writes
    ? new RangeAttempt({ files, entry, directory: options.directory }, task, rank)
    : undefined;
  try {
    await attempt?.begin();
    const committed = await readRecord<StoredRange>(files, rangePath(entry, first));
    // An attempt that was frozen just before its commit can make it after its files have been taken back.
    const holds = committed && !attempt?.hasUndone(committed);
    if (holds) await attempt?.end();
    const { end, millisecondsEach, skipped } = holds
      ? committed
      : await compute(task, loaded, attempt, context);
    return { end, millisecondsEach, skipped };
  } finally {
    lastLoaded = loaded;
    forgetting.refresh();
  }
}

async function compute(
  task: RangeTask,
  loaded: LoadedLoop,
  attempt: RangeAttempt | undefined,
  context: ActivityContext,
): Promise<RangeDone> {
  const { workflow, options, loop, sides, seeded = [] } = loaded;
  const { signal, events } = context;
  const writer = new RangeWriter(task, attempt);
  const lifetime = new Lifetime();
  const reporter = new Reporter((warning) => writer.warn(warning));
  const hosts = new Hosts({ ...options, print: (text) => context.tell({ type: "print", text }) });
  lifetime.atEnd(() => hosts.close());
  reporter.events.subscribe((event) => events.add(event));
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> => (ending ??= lifetime.end());
  signal.addEventListener("abort", () => void end());
  let started = performance.now();
  const elapsed = (): number => performance.now() - started;

  async function iterate(): Promise<void> {
    signal.throwIfAborted();
    const prepared = await prepare(workflow, options, hosts);
    signal.throwIfAborted();
    const files = new RunFiles({
      directory: options.directory,
      keeper: keeperOf(writer, attempt),
      isConcurrent: (id) => concurrencyOf(prepared.graph, id) > 1,
    });
    const assembly = new Assembly({ ...prepared, hosts, lifetime, reporter, files });
    const span = { first: task.first, end: task.end, skipsLeft: task.skipsLeft ?? Infinity };
    const setup = {
      loop,
      sides,
      outer: undefined,
      span,
      seeded,
      streamed: [],
      room: MOST_LANES,
      isDurable: false,
    };
    const lane = await openLocalLanes(assembly, setup);
    lifetime.atEnd(() => Promise.all([lane.close(), files.close()]));
    const parts = (loaded.parts ??= (
      await lookUp(assembly.loops, loop).createEntry(loaded.input, undefined)
    ).parts!);
    const longest = Math.min(LONGEST_MS, task.submission.commitEvery ?? Infinity);
    started = performance.now();
    do {
      signal.throwIfAborted();
      const iteration = writer.end;
      context.moveTo([{ loop, iteration }]);
      const result = await lane.run({
        iteration,
        rows: parts.rows(iteration),
        variables: parts.variables(iteration),
      });
      if (result.status !== "done") throw new Error(`an iteration of a range has ${result.status}`);
      // Each one, since a range that is cut short commits what it has.
      await lane.check?.();
      await attempt?.finishIteration();
      writer.add(result);
      if (!result.skipped) continue;
      const { operator = loop, reason: message, attempts } = result.skipped;
      events.add({ type: "iterationSkipped", loop, iteration, operator, message, attempts });
    } while (
      writer.end < task.end &&
      writer.skipped <= (task.skipsLeft ?? Infinity) &&
      elapsed() < longest &&
      writer.weight < MOST_BYTES
    );
  }

  const [iterated] = await Promise.allSettled([iterate().finally(end)]);
  const commit = (): Promise<RangeDone> =>
    writer.commit(context.files, elapsed() / (writer.end - task.first));
  if (iterated.status === "fulfilled") return commit();
  // A failure, a cancel and a worker's shutdown keep the iterations that are finished.
  try {
    await attempt?.undoIteration();
    await (writer.end > task.first ? commit() : attempt?.end());
  } catch {
    // The next attempt, or the next run, takes the files back.
  }
  throw iterated.reason;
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

async function load({ submission, entry }: RangeTask, { files }: ActivityContext): Promise<LoadedLoop> {
  const key = `${submission.id} ${entry}`;
  if (lastLoaded?.key === key) return lastLoaded;
  lastLoaded = undefined;
  const stored = await requireRecord<StoredLoop>(files, loopPath(entry, submission.definition));
  const input = tableOf(await readWhole(files, stored.input));
  const sides = stored.sides.map(async ([id, table]) => [id, await readWhole(files, table)] as const);
  return {
    ...restoreDefinition(stored),
    key,
    loop: stored.loop,
    seeded: stored.seeded,
    input,
    sides: new Map(await Promise.all(sides)),
  };
}
