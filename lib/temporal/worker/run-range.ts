// The activity that runs consecutive iterations of a loop, unless an earlier attempt has committed them.
import { write } from "../../operators/files/write.ts";
import { tableOf } from "../../tables/table-of.ts";
import { restoreDefinition } from "../definition.ts";
import { loopPath, rangePath } from "../layout.ts";
import type { RangeDone, RangeTask } from "../protocol.ts";
import { RangeAttempt } from "../ranges/range-attempt.ts";
import { readWhole, type StoredLoop } from "../ranges/stored-loop.ts";
import type { StoredRange } from "../ranges/stored-range.ts";
import { noLongerWaits } from "../ranges/survey-ranges.ts";
import { readRecord, requireRecord } from "../records.ts";
import type { ActivityContext } from "./channel.ts";
import { type LoadedLoop, RangeComputation } from "./range-computation.ts";

/** The next range on this thread is most likely of the same loop. */
let lastLoaded: LoadedLoop | undefined;
/** An idle worker does not hold on to its tables and interpreters. */
const forgetting = setTimeout(() => void forgetLoop(), 60_000).unref();

export async function forgetLoop(): Promise<void> {
  const hosts = lastLoaded?.ready?.hosts;
  lastLoaded = undefined;
  await hosts?.close().catch(() => {});
}

export async function runRange(task: RangeTask, context: ActivityContext): Promise<RangeDone> {
  const { files, rank, job } = context;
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
    const isOutdated = committed && (await noLongerWaits(committed, task.submission, job));
    if (isOutdated) await files.remove(rangePath(entry, first));
    // An attempt that was frozen just before its commit can make it after its files have been taken back.
    const holds = committed && !isOutdated && !attempt?.hasUndone(committed);
    if (holds) await attempt?.end();
    const { end, millisecondsEach, skipped, isSpent, isAsking } = holds
      ? committed
      : await new RangeComputation(task, loaded, attempt, context).compute();
    return { end, millisecondsEach, skipped, isSpent, isAsking };
  } finally {
    lastLoaded = loaded;
    forgetting.refresh();
  }
}

async function load(
  { submission, entry }: RangeTask,
  { files, served }: ActivityContext,
): Promise<LoadedLoop> {
  const key = `${submission.id} ${entry}`;
  forgetting.refresh();
  if (lastLoaded?.key === key) return lastLoaded;
  await forgetLoop();
  const stored = await requireRecord<StoredLoop>(files, loopPath(entry, submission.definition));
  const input = tableOf(await readWhole(files, stored.input));
  const sides = stored.sides.map(async ([id, table]) => [id, await readWhole(files, table)] as const);
  return {
    ...(await restoreDefinition(stored, served)),
    key,
    loop: stored.loop,
    seeded: stored.seeded,
    input,
    sides: new Map(await Promise.all(sides)),
  };
}
