// The activity that is an ordinary durable run, which any worker can resume. It stops at a loop that spreads
// until ranges hold all its iterations, and then passes those through Loop End in order.
import type { Checkpoint } from "../../../actors/store.ts";
import { lastCommit } from "../../iceberg/commits/last-commit.ts";
import { DurableRun } from "../../iceberg/run/durable-run.ts";
import { saveForShow } from "../../snippets/javascript/saved-variables.ts";
import type { RunEvent } from "../../run/events.ts";
import { launch } from "../../execution/execution.ts";
import { RunError } from "../../run/run-error.ts";
import type { OpenStore, StoredRun } from "../../run/storage/store.ts";
import { restoreDefinition, type SavedDefinition } from "../definition.ts";
import { definitionPath, ENTRIES, REPORT } from "../layout.ts";
import type { AdvanceTask, Spread } from "../protocol.ts";
import { encodeRecord, readRecord, removeUnder, requireRecord } from "../records.ts";
import type { Report } from "../report.ts";
import { spreadingLoops } from "../spreading-loops.ts";
import { SpreadLoop } from "./spread-loop.ts";
import type { ActivityContext } from "./thread-messages.ts";

export async function advance(task: AdvanceTask, context: ActivityContext): Promise<Spread | null> {
  const { submission, opening } = task;
  const { id, commitEvery, resume } = submission;
  const { files } = context;
  const saved = await requireRecord<SavedDefinition>(files, definitionPath(submission.definition));
  const { workflow, options } = restoreDefinition(saved);
  const earlier = await readRecord<Report>(files, REPORT);
  const spreading = new Map<string, SpreadLoop>();

  async function open(run: StoredRun): Promise<OpenStore> {
    if (earlier?.submission === id) for (const warning of earlier.warnings) run.warn(warning);
    const store = await DurableRun.open(files, run, {
      commitEvery,
      resume,
      takeOver: !opening,
      outputBytes: 0,
    });
    for (const loop of spreadingLoops(run.graph))
      spreading.set(loop, new SpreadLoop(loop, { files, submission, options, run }));
    const owner = await lastCommit(files).then(
      ({ commit }) => commit?.owner,
      () => undefined,
    );
    if (owner) context.tell({ type: "owning", owner });

    // Ranges read a loop's input from the store, so there is always a commit just before a loop that spreads.
    function isEntering(position: number): boolean {
      const [loop = ""] = run.schedule.regions[position]?.loops ?? [];
      return spreading.has(loop) && !run.tally.iterations.get(loop);
    }
    async function commit(checkpoint: Checkpoint, mustLast: boolean): Promise<void> {
      const lasts = mustLast || store.isDue() || isEntering(checkpoint.position);
      await store.committer.commit(checkpoint, lasts);
      if (lasts) context.tell({ type: "committed" });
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

  function watch(event: RunEvent): void {
    // A range has told of its own skips.
    if (event.type !== "iterationSkipped" || !spreading.has(event.loop)) context.events.add(event);
    if (event.type === "iterationEnded" && !event.again) context.moveTo(event.outer ?? []);
    if (event.type !== "iterationStarted") return;
    const { outer = [], loop, iteration } = event;
    context.moveTo([...outer, { loop, iteration }]);
  }

  const print = (text: string): void => context.tell({ type: "print", text });
  const execution = launch(
    workflow,
    { ...options, signal: context.signal, print, store: { open } },
    { openLanes: ({ loop, span }) => spreading.get(loop)?.openLanes(span) },
  );
  execution.events$.subscribe(watch);
  const result = await execution.result.catch((error: unknown) => whyStopped(error, spreading));
  if ("missing" in result) return result;
  const loops = Object.entries(result.loops);
  const report: Report = {
    submission: id,
    warnings: result.warnings,
    variables: loops.map(([loop, { variables }]) => [loop, saveForShow(variables)]),
    failures: loops.flatMap(([loop, { failures }]) => (failures ? [[loop, failures]] : [])),
  };
  await files.write(REPORT, encodeRecord(report));
  await removeUnder(files, ENTRIES);
  return null;
}

/** Throws, unless the run only waits for ranges. */
async function whyStopped(error: unknown, spreading: ReadonlyMap<string, SpreadLoop>): Promise<Spread> {
  for (const { wanted, trouble } of spreading.values()) {
    if (trouble) throw trouble;
    if (wanted) return wanted;
  }
  const [place] = error instanceof RunError && error.operator !== undefined ? error.iterations : [];
  if (place) await spreading.get(place.loop)?.discard(place.iteration);
  throw error;
}
