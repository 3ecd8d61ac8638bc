import { outlineRegions, type RegionOutline } from "../workflow/plan/outline-regions.ts";
import type { Plan } from "../workflow/plan/plan-graph.ts";
import { loopStateUri } from "../workflow/plan/uris.ts";
import type { Assembly } from "../run/assembly.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";

const known = new WeakMap<Plan, Map<string, readonly RegionOutline[]>>();

/** A loop's regions, cut loose: Loop Start reads nothing, Loop End writes nothing, and every document goes at the end. */
export function outlineLane({ graph, plan }: Assembly, loop: string): readonly RegionOutline[] {
  const byLoop = known.get(plan) ?? new Map<string, readonly RegionOutline[]>();
  const outline = byLoop.get(loop) ?? cutLoose(graph, plan, loop);
  known.set(plan, byLoop.set(loop, outline));
  return outline;
}

function cutLoose(graph: Graph, plan: Plan, loop: string): RegionOutline[] {
  const end = lookUp(graph.ends, loop);
  const regions = outlineRegions(graph, plan).filter(({ loops }) => loops.includes(loop));
  const written = regions.flatMap(({ workers }) => workers.filter(({ id, output }) => output && id !== end));
  const documents = [...written.flatMap(({ output }) => Object.values({ ...output })), loopStateUri(loop)];
  return regions.map((region) => ({
    ...region,
    workers: region.workers.map((worker) => {
      if (worker.id === loop) return { ...worker, inputs: [], receivesState: false };
      return worker.id === end ? { ...worker, output: undefined } : worker;
    }),
    releasesOnExit: region === regions.at(-1) ? documents : region.releasesOnExit,
  }));
}
