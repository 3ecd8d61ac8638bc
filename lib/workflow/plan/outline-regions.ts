// A schedule but for the operators: workers with their ports, and when each document can go.
import type { RegionPlan, WorkerPlan } from "../../../actors/schedule.ts";
import { type Graph, isLoopEnd, isLoopStart, lookUp, outputNest } from "../graph.ts";
import type { Plan } from "./plan-graph.ts";
import { failuresUri, loopStateUri, outputUris } from "./uris.ts";
import { isAsk } from "../asking.ts";
import { readsFailures, skips } from "../skipping.ts";
import { skipPlanOf } from "./skip-plan.ts";

export type WorkerOutline = Omit<WorkerPlan, "role">;
export type RegionOutline = Omit<RegionPlan, "workers"> & { readonly workers: readonly WorkerOutline[] };

export function outlineRegions(graph: Graph, plan: Plan): RegionOutline[] {
  const positions = new Map(
    plan.regions.flatMap(({ operators }, at) => operators.map((id) => [id, at] as const)),
  );
  const outputs = new Set(graph.outputs);
  const readers = new Map<string, string[]>(graph.outputs.map((id) => [id, []]));
  for (const { from, to, materialized } of plan.links) {
    if (materialized) readers.set(from, [...(readers.get(from) ?? []), to]);
  }
  // After a skip, Loop End reads what its Loop Start gave.
  for (const [start, end] of graph.ends) if (skips(graph, start)) readers.get(start)?.push(end);
  const keepsFailures = new Set(
    [...graph.nodes.values()].filter(readsFailures).map(({ inputs }) => inputs[0]?.from),
  );

  function workerFor(id: string): WorkerOutline {
    const node = lookUp(graph.nodes, id);
    const depth = lookUp(graph.nests, id).length - (isLoopStart(node) ? 1 : 0);
    const reuses = node.definition.reusesOutputStorageOnReExecution ?? false;
    const inputs = node.inputs.map(({ from, table }) => ({
      from,
      documents: positions.get(from) === positions.get(id) ? undefined : outputUris(from),
      dependee: table !== undefined,
      side: outputNest(graph.nests, lookUp(graph.nodes, from)).length < depth,
      ...(readsFailures(node) && { documents: { ...outputUris(from), result: failuresUri(from) } }),
    }));
    return {
      id,
      operator: id,
      receivesState: depth > 0,
      inputs,
      output: readers.has(id)
        ? { ...outputUris(id), ...(keepsFailures.has(id) && { failures: failuresUri(id) }) }
        : undefined,
      ...skipPlanOf(graph, node),
      reusesOutputStorageOnReExecution: reuses,
      keepsLastRun: outputs.has(id) && !reuses && !isLoopEnd(node),
    };
  }

  const regions = plan.regions.map(({ id, loops, operators }) => ({
    id,
    loops,
    workers: operators.map(workerFor),
    cannotFail: operators
      .map((each) => lookUp(graph.nodes, each))
      .every((node) => isAsk(node) && !node.policy),
    releases: [] as string[],
    releasesOnExit: [] as string[],
  }));
  const exitOf = (loop: string): number => lookUp(positions, lookUp(graph.ends, loop));

  for (const [id, readBy] of readers) {
    const node = lookUp(graph.nodes, id);
    const depth = outputNest(graph.nests, node).length;
    // A reader in a deeper loop comes back for it until that loop exits, and so does a writer that adds to it.
    const loops = readBy.map((reader) => lookUp(graph.nests, reader)[depth]);
    if (node.definition.reusesOutputStorageOnReExecution) loops.push(lookUp(graph.nests, id)[0]);
    const lastExit = loops.reduce(
      (last, loop) => (loop === undefined ? last : Math.max(last, exitOf(loop))),
      -1,
    );
    const lastRead = readBy.reduce(
      (last, reader) => Math.max(last, lookUp(positions, reader)),
      lookUp(positions, id),
    );
    const { result, state } = outputUris(id);
    const list = lastExit >= lastRead ? regions[lastExit]?.releasesOnExit : regions[lastRead]?.releases;
    list?.push(
      ...(outputs.has(id) ? [state] : [result, state]),
      ...(keepsFailures.has(id) ? [failuresUri(id)] : []),
    );
  }
  for (const start of graph.ends.keys()) {
    const last = regions[exitOf(start)];
    last?.releasesOnExit.push(loopStateUri(start));
    last?.releases.push(...last.workers.flatMap(({ backups = [] }) => backups.map(({ backup }) => backup)));
  }

  return regions;
}
