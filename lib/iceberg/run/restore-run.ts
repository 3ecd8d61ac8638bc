// Puts a run back where a commit left it: documents, counts, and each loop entry with its variables.
import * as v from "valibot";
import type { Checkpoint, Place } from "../../../actors/store.ts";
import { stamp } from "../../../actors/loop-envelope.ts";
import { restoreVariables } from "../../snippets/javascript/saved-variables.ts";
import type { Entry, Iteration } from "../../run/loops/iteration.ts";
import { loopStateUri, outputUris } from "../../workflow/plan/uris.ts";
import type { Namespace } from "../../snippets/host.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { tableOf } from "../../tables/table-of.ts";
import { lookUp } from "../../workflow/graph.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import { type Progress, savedIteration } from "../commits/commit.ts";
import type { StoredTable } from "../table/stored-table.ts";
import type { SpillingDocuments } from "./spilling-documents.ts";
import { restoreIteration, type SavedVariables, variablesIn } from "./state-content.ts";
import type { StateTables } from "./state-tables.ts";
import { FRESH } from "../options.ts";

export async function restoreRun(
  run: StoredRun,
  documents: SpillingDocuments,
  stateTables: StateTables,
  tables: ReadonlyMap<string, StoredTable>,
  progress: Progress,
): Promise<Checkpoint> {
  const { graph, schedule, tally } = run;
  tally.add({ runs: new Map(progress.runs), iterations: new Map(progress.iterations) });
  for (const table of tables.values()) if (isResultDocument(table.name)) documents.adopt(table);
  const variables = new Map<string, SavedVariables>();
  for (const loop of graph.ends.keys()) {
    const table = tables.get(loopStateUri(loop));
    const [row] = table ? await stateTables.read(table) : [];
    if (row) variables.set(loop, variablesIn(row.content));
  }

  const entries = new Map<string, Entry>();
  async function restoreEntry(saved: Progress["nest"][number], outer: Iteration | undefined): Promise<Entry> {
    const entry = await enterAgain(run, documents, saved.loop, outer);
    entries.set(saved.loop, entry);
    // Its `initialization` may have changed an outer loop's variable in place, now for the second time.
    const initialized = lookUp(graph.nodes, saved.loop).written["initialization"] !== undefined;
    for (const { namespace, loop } of initialized ? entries.values() : [entry]) {
      await layOver(namespace, loop, lookUp(variables, loop));
    }
    // In its first iteration, what Loop End's document holds is from the entry before.
    const kept = outputUris(lookUp(graph.ends, saved.loop)).result;
    if (saved.iteration > 0 && documents.exists(kept)) await documents.result(kept).recall(entry.columns);
    return entry;
  }

  const places: Place[] = [];
  for (const { position, jumped, nest } of [progress, ...(progress.aside ?? [])]) {
    let state: Iteration | undefined;
    for (const saved of nest) {
      const entry = entries.get(saved.loop) ?? (await restoreEntry(saved, state));
      state = lookUp(run.loops, saved.loop).current = restoreIteration(entry, saved);
    }
    places.push({ position, reentry: jumped && state ? stamp(state.loop, state) : undefined });
  }
  for (const [loop, saved] of variables) {
    if (entries.has(loop)) continue;
    const around = lookUp(graph.nests, loop).findLast((each) => entries.has(each));
    const outer = around === undefined ? undefined : lookUp(run.loops, around).current;
    tally.enterLoop(loop, await endedNamespace(run, loop, saved, outer));
  }
  if (progress.finished) return { position: schedule.regions.length, reentry: undefined };

  for (const id of graph.nodes.keys()) {
    const table = tables.get(outputUris(id).state);
    if (!table) continue;
    const rows = (await stateTables.read(table)).map((row) => {
      const saved = v.parse(savedIteration, JSON.parse(row.content));
      return { ...row, content: restoreIteration(lookUp(entries, row.loop_start_id), saved) };
    });
    documents.writeState(table.name, rows);
  }
  const [own, ...aside] = places;
  return { ...own!, aside, done: progress.done };
}

/** A document's name is its kind, a colon and an id. The store's own tables have no colon. */
function isResultDocument(name: string): boolean {
  return (
    name.includes(":") && ![outputUris("").state, loopStateUri("")].some((kind) => name.startsWith(kind))
  );
}

async function enterAgain(
  { graph, loops }: StoredRun,
  documents: SpillingDocuments,
  loop: string,
  outer: Iteration | undefined,
): Promise<Entry> {
  const { inputs } = lookUp(graph.nodes, loop);
  const table = tableOf(await documents.readWhole(outputUris(inputs[0]!.from).result));
  return lookUp(loops, loop).createEntry(table, outer);
}

/** A loop with no snippet of its own runs in JavaScript, so an edit can change a loop's language. */
async function layOver(
  namespace: Namespace,
  loop: string,
  { language, variables }: SavedVariables,
): Promise<void> {
  if (namespace.language === language) return namespace.restore(variables);
  if (language === "javascript") return namespace.assign(restoreVariables(variables));
  throw leftPython(loop);
}

async function endedNamespace(
  { graph, hosts }: StoredRun,
  loop: string,
  { language, variables }: SavedVariables,
  outer: Iteration | undefined,
): Promise<Namespace> {
  if (language === "python" && lookUp(graph.nodes, loop).language !== language) throw leftPython(loop);
  const scope = (await outer?.scope(language, [])) ?? [];
  const namespace = hosts.get(language).createNamespace(tableOf([]), scope);
  await namespace.restore(variables);
  return namespace;
}

function leftPython(operator: string): WorkflowError {
  const message = `its variables were stored by Python, so it needs a Python snippet to resume; ${FRESH} starts over`;
  return new WorkflowError([{ operator, message }]);
}
