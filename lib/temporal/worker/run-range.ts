// The activity that runs consecutive iterations of a loop in an ordinary lane, and commits them once.
import { placeDraft } from "../../files/drafts.ts";
import type { FileKeeper } from "../../files/file-ledger.ts";
import { RunFiles } from "../../files/run-files.ts";
import type { Files } from "../../iceberg/files/files.ts";
import { openFiles } from "../../iceberg/files/open-files.ts";
import type { Lane, Tables } from "../../run/lanes/lane.ts";
import { LocalLane } from "../../run/lanes/local-lane.ts";
import type { Each } from "../../operators/loop-start.ts";
import { type Parts, splitEach } from "../../run/loops/split-each.ts";
import { Hosts } from "../../run/hosts.ts";
import { prepare } from "../../run/prepare.ts";
import { tableOf } from "../../tables/table-of.ts";
import { type Definition, restoreDefinition } from "../definition.ts";
import { loopPath, rangePath } from "../layout.ts";
import type { RangeDone, RangeTask } from "../protocol.ts";
import { RangeWriter } from "../ranges/range-writer.ts";
import { readWhole, type StoredLoop } from "../ranges/stored-loop.ts";
import type { StoredRange } from "../ranges/stored-range.ts";
import { readRecord, requireRecord } from "../records.ts";
import { RANGE_MS } from "../workflow/range-queue.ts";
import type { ActivityContext } from "./thread-messages.ts";
import { Assembly } from "../../run/assembly.ts";
import { Lifetime } from "../../run/lifetime.ts";
import { Reporter } from "../../run/reporter.ts";

/** A range that reaches either of these is committed as far as it has come. */
const LONGEST_MS = 2 * RANGE_MS;
const MOST_BYTES = 64 * 2 ** 20;

interface LoadedLoop extends Definition {
  readonly key: string;
  readonly files: Files;
  readonly loop: string;
  readonly parts: Parts;
  readonly sides: Tables;
}

/** The next range on this thread is most likely of the same loop. */
let lastLoaded: LoadedLoop | undefined;
/** An idle worker does not hold on to its tables. */
const forgetting = setTimeout(() => (lastLoaded = undefined), 60_000).unref();

export async function runRange(task: RangeTask, context: ActivityContext): Promise<RangeDone> {
  const loaded = await load(task, context);
  try {
    const committed = await readRecord<StoredRange>(loaded.files, rangePath(task.entry, task.first));
    const { end, millisecondsEach } = committed ?? (await compute(task, loaded, context));
    return { end, millisecondsEach };
  } finally {
    lastLoaded = loaded;
    forgetting.refresh();
  }
}

async function compute(task: RangeTask, loaded: LoadedLoop, context: ActivityContext): Promise<RangeDone> {
  const { workflow, options, files, loop, parts, sides } = loaded;
  const writer = new RangeWriter(task);
  const lifetime = new Lifetime();
  const hosts = new Hosts({ ...options, print: (text) => context.tell({ type: "print", text }) });
  let lane: Lane | undefined;
  const close = (): Promise<unknown> => Promise.allSettled([lifetime.end(), lane?.close(), hosts.close()]);

  context.signal.addEventListener("abort", () => void close());
  try {
    context.signal.throwIfAborted();
    const { graph, plan, parameters } = await prepare(workflow, options, hosts);
    const { directory } = options;
    const keeper: FileKeeper = {
      note: (note) => (note.kind === "input" ? writer.noteInput(note.path) : undefined),
      replace: ({ path, draft }) => (draft ? placeDraft(draft, path) : undefined),
    };
    const reporter = new Reporter((warning) => writer.warn(warning));
    const assembly = new Assembly({
      graph,
      plan,
      parameters,
      hosts,
      lifetime,
      reporter,
      files: new RunFiles({ directory, keeper, warn: reporter.warn, isConcurrent: (id) => id === loop }),
    });
    lane = new LocalLane(assembly, { loop, number: 0, sides, outer: undefined });
    const started = performance.now();
    const elapsed = (): number => performance.now() - started;
    do {
      context.signal.throwIfAborted();
      const iteration = writer.end;
      context.moveTo([{ loop, iteration }]);
      writer.add(
        await lane.run({ iteration, rows: parts.rows(iteration), variables: parts.variables(iteration) }),
      );
    } while (writer.end < task.end && elapsed() < LONGEST_MS && writer.weight < MOST_BYTES);
    return await writer.commit(files, elapsed() / (writer.end - task.first));
  } finally {
    await close();
  }
}

async function load({ submission, entry }: RangeTask, { s3 }: ActivityContext): Promise<LoadedLoop> {
  const key = `${submission.id} ${entry}`;
  if (lastLoaded?.key === key) return lastLoaded;
  lastLoaded = undefined;
  const files = await openFiles(submission.store, s3);
  const stored = await requireRecord<StoredLoop>(files, loopPath(entry, submission.definition));
  const definition = restoreDefinition(stored);
  const each = definition.workflow.operators[stored.loop]?.["each"] as Each;
  const parts = splitEach(each, tableOf(await readWhole(files, stored.input)));
  const sides = stored.sides.map(async ([id, table]) => [id, await readWhole(files, table)] as const);
  return {
    ...definition,
    key,
    files,
    loop: stored.loop,
    parts,
    sides: new Map(await Promise.all(sides)),
  };
}
