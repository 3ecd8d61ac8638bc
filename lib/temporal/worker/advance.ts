// The activity that is an ordinary durable run, which any worker can resume. It stops at a loop that spreads
// until ranges hold all its iterations, and then passes those through Loop End in order.
import type { Checkpoint } from "../../../actors/store.ts";
import { lastCommit } from "../../iceberg/commits/last-commit.ts";
import { openFiles } from "../../iceberg/files/open-files.ts";
import { DurableRun } from "../../iceberg/run/durable-run.ts";
import { saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import type { RunEvent, Warning } from "../../run/events.ts";
import { launch } from "../../run/execution.ts";
import { RunError } from "../../run/run-error.ts";
import type { OpenStore, StoredRun } from "../../run/storage/store.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";
import { restoreDefinition, type SavedDefinition } from "../definition.ts";
import { definitionPath, ENTRIES, REPORT } from "../layout.ts";
import type { AdvanceTask, Spread } from "../protocol.ts";
import { encodeRecord, readRecord, removeUnder, requireRecord } from "../records.ts";
import type { Report } from "../report.ts";
import { SpreadLoop } from "./spread-loop.ts";
import type { ActivityContext } from "./thread-messages.ts";

export async function advance(task: AdvanceTask, context: ActivityContext): Promise<Spread | null> {
  const { submission, opening } = task;
  const { id, commitEvery, resume } = submission;
  const files = await openFiles(submission.store, context.s3);
  const saved = await requireRecord<SavedDefinition>(files, definitionPath(submission.definition));
  const { workflow, options } = restoreDefinition(saved);
  const earlier = await readRecord<Report>(files, REPORT);
  const warnings: Warning[] = [];
  const spreading = new Map<string, SpreadLoop>();
  const underWay = new Map<string, number>();
  let reported = 0;

  async function report(variables?: Report["variables"]): Promise<void> {
    if (!variables && warnings.length === reported) return;
    reported = warnings.length;
    await files.write(REPORT, encodeRecord({ submission: id, warnings, variables } satisfies Report));
  }

  async function open(run: StoredRun): Promise<OpenStore> {
    if (earlier?.submission === id) for (const warning of earlier.warnings) run.warn(warning);
    const store = await DurableRun.open(files, run, {
      commitEvery,
      resume,
      takeOver: !opening,
      outputBytes: 0,
    });
    const { documents, from } = store;
    for (const loop of spreadingLoops(run.graph))
      spreading.set(loop, new SpreadLoop(loop, { files, submission, options, run, store }));
    const owner = await lastCommit(files).then(
      ({ commit }) => commit?.owner,
      () => undefined,
    );
    if (owner) context.tell({ type: "owning", owner });

    // Ranges read a loop's input from the store, so there is always a commit just before a loop that spreads.
    function commit(checkpoint: Checkpoint): Promise<void> | undefined {
      const [loop] = run.schedule.regions[checkpoint.position]?.loops ?? [];
      const entering = loop !== undefined && spreading.has(loop) && !checkpoint.reentry;
      return entering || store.isDue() ? report().then(() => store.commit(checkpoint)) : undefined;
    }
    const committer = { isDue: () => true, commit };
    return {
      documents,
      from,
      committer,
      files: store.files,
      finish: () => store.finish(),
      close: () => store.close(),
    };
  }

  function watch(event: RunEvent): void {
    if (event.type === "warning") warnings.push({ operator: event.operator, message: event.message });
    if (event.type === "iterationStarted") underWay.set(event.loop, event.iteration);
    else if (event.type === "iterationEnded" && !event.again) underWay.delete(event.loop);
    else return;
    context.moveTo([...underWay].map(([loop, iteration]) => ({ loop, iteration })));
  }

  const print = (text: string): void => context.tell({ type: "print", text });
  const execution = launch(
    workflow,
    { ...options, signal: context.signal, print, store: { open } },
    { openLane: ({ loop }) => spreading.get(loop) },
  );
  execution.events$.subscribe(watch);
  const result = await execution.result.catch((error: unknown) => whyStopped(error, spreading));
  if ("missing" in result) return result;
  await report(Object.entries(result.loops).map(([loop, { variables }]) => [loop, saveForShow(variables)]));
  await removeUnder(files, ENTRIES);
  return null;
}

function spreadingLoops(graph: Graph): string[] {
  const isOutermost = (loop: string): boolean => lookUp(graph.nests, loop).length === 1;
  return [...graph.ends.keys()].filter((loop) => isOutermost(loop) && concurrencyOf(graph, loop) > 1);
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
