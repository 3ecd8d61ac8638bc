// The activity that is an ordinary durable run, which any worker can resume. It stops at a loop that spreads
// until ranges hold all its iterations, and then passes those through Loop End in order.
import type { Checkpoint } from "../../../actors/store.ts";
import { launch } from "../../execution/execution.ts";
import { lastCommit } from "../../iceberg/commits/last-commit.ts";
import { DurableRun } from "../../iceberg/run/durable-run.ts";
import { ROWS_BYTES } from "../../journal/running-job.ts";
import { addSteps } from "../../journal/shared-job.ts";
import type { RunEvent } from "../../run/events.ts";
import { WaitingError } from "../../run/questions/question.ts";
import { RunError } from "../../run/run-error.ts";
import type { RunResult } from "../../run/run-result.ts";
import type { OpenStore, StoredRun } from "../../run/storage/store.ts";
import { saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { holdSecrets } from "../../validation/blank.ts";
import { restoreDefinition, type SavedDefinition } from "../definition.ts";
import { definitionPath, ENTRIES, REPORT } from "../layout.ts";
import type { AdvanceTask, Spread } from "../protocol.ts";
import { encodeRecord, readRecord, removeUnder, requireRecord } from "../records.ts";
import type { Report } from "../report.ts";
import { spreadingLoops } from "../spreading-loops.ts";
import type { ActivityContext } from "./channel.ts";
import { SpreadLoop } from "./spread-loop.ts";
import { ledgerFor } from "./worker-ledger.ts";

type Spreading = ReadonlyMap<string, SpreadLoop>;

/** They tell how this run ended, which may only have stopped for ranges. */
const ENDINGS = new Set(["completed", "failed", "cancelled", "parked"]);

export async function advance(task: AdvanceTask, context: ActivityContext): Promise<Spread | null> {
  const { submission } = task;
  const { files, job, worker, signal, print } = context;
  const saved = await requireRecord<SavedDefinition>(files, definitionPath(submission.definition));
  const definition = await restoreDefinition(saved, context.served);
  const last = await readRecord<Report>(files, REPORT);
  const earlier = last?.submission === submission.id ? last : undefined;
  const spreading = new Map<string, SpreadLoop>();
  const ledger = ledgerFor(job);
  let opened: StoredRun | undefined;

  function open(run: StoredRun): Promise<OpenStore> {
    opened = run;
    for (const warning of earlier?.warnings ?? []) run.warn(warning);
    for (const loop of spreadingLoops(run.graph))
      spreading.set(loop, new SpreadLoop(loop, { files, job, submission, definition, run }));
    return openStore(run, task, context, spreading);
  }

  const execution = launch(
    definition.workflow,
    { ...definition.options, signal, print, store: { open }, journal: job, job: job?.ticket.name },
    { ledger, openLanes: ({ loop, span }) => spreading.get(loop)?.openLanes(span) },
  );
  execution.events$.subscribe((event) => watch(event, context, spreading));
  const result = await execution.result.catch((error: unknown) => whyStopped(error, spreading));
  const ofRanges = [...spreading.values()].map(({ steps }) => steps);
  const report: Report = {
    submission: submission.id,
    warnings: [...opened!.warnings.values()],
    steps: job ? (await job.show()).steps : addSteps(earlier?.steps, ledger.steps, ...ofRanges),
    ...withBlanked(opened!.hosts.secrets, () => reportOf(result)),
  };
  await files.write(REPORT, encodeRecord(report));
  if ("missing" in result) return result;
  if (result instanceof WaitingError) {
    const { reason, questions } = result;
    await worker.call("endJob", { status: "waiting", reason, open: questions.map(({ token }) => token) });
    return null;
  }
  await removeUnder(files, ENTRIES);
  if (job?.ending?.status === "completed")
    await worker.call("endJob", { rows: await job.ending.rows(ROWS_BYTES) });
  return null;
}

async function openStore(
  run: StoredRun,
  { submission: { commitEvery, resume }, opening }: AdvanceTask,
  { files, worker }: ActivityContext,
  spreading: Spreading,
): Promise<OpenStore> {
  const store = await DurableRun.open(files, run, {
    commitEvery,
    resume,
    takeOver: !opening,
    outputBytes: 0,
  });
  const owner = await lastCommit(files).then(
    ({ commit }) => commit?.owner,
    () => undefined,
  );
  if (owner) worker.send("owning", owner);

  // Ranges read a loop's input from the store, so there is always a commit just before a loop that spreads.
  function isEntering(position: number): boolean {
    const [loop = ""] = run.schedule.regions[position]?.loops ?? [];
    return spreading.has(loop) && !run.tally.iterations.get(loop);
  }
  async function commit(checkpoint: Checkpoint, mustLast: boolean): Promise<void> {
    const lasts = mustLast || store.isDue() || isEntering(checkpoint.position);
    await store.committer.commit(checkpoint, lasts);
    if (lasts) worker.send("committed");
  }
  return {
    documents: store.documents,
    from: store.from,
    files: store.files,
    commitEvery: store.commitEvery,
    committer: { isDue: (position) => isEntering(position) || store.committer.isDue(position), commit },
    watchInput: (operator) => store.watchInput(operator),
    stop: () => store.stop(),
    finish: () => store.finish(),
    close: () => store.close(),
  };
}

function watch(event: RunEvent, { tell, moveTo }: ActivityContext, spreading: Spreading): void {
  const loop = event.type === "asked" ? event.question.iterations[0]?.loop : "loop" in event && event.loop;
  // A range has told of its own iterations.
  if (!ENDINGS.has(event.type) && !(loop && spreading.has(loop))) tell(event);
  if (event.type === "iterationEnded" && !event.again) moveTo(event.outer ?? []);
  if (event.type === "iterationStarted")
    moveTo([...(event.outer ?? []), { loop: event.loop, iteration: event.iteration }]);
}

/** Throws, unless the run only waits: for ranges, answers or budget. */
async function whyStopped(error: unknown, spreading: Spreading): Promise<Spread | WaitingError> {
  for (const { wanted, trouble } of spreading.values()) {
    if (trouble) throw trouble;
    if (wanted) return wanted;
  }
  if (error instanceof WaitingError) {
    const isSpent = [...spreading.values()].some((loop) => loop.isSpent);
    return isSpent ? new WaitingError(error.questions, "budget", error.partial) : error;
  }
  const [place] = error instanceof RunError && error.operator !== undefined ? error.iterations : [];
  if (place) await spreading.get(place.loop)?.discard(place.iteration);
  throw error;
}

/** A run that is over no longer has them blanked. */
function withBlanked<T>(secrets: readonly string[], save: () => T): T {
  const release = holdSecrets(secrets);
  try {
    return save();
  } finally {
    release();
  }
}

function reportOf(result: RunResult | Spread | WaitingError): Partial<Report> {
  if ("missing" in result) return {};
  if (result instanceof WaitingError) {
    const { questions, reason, partial } = result;
    return { waiting: saveForShow({ questions, reason, partial }) };
  }
  const loops = Object.entries(result.loops);
  return {
    variables: loops.map(([loop, { variables }]) => [loop, saveForShow(variables)]),
    failures: loops.flatMap(([loop, { failures }]) => (failures ? [[loop, failures]] : [])),
  };
}
