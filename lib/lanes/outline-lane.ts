import { outlineRegions, type RegionOutline } from "../workflow/plan/outline-regions.ts";
import { loopStateUri } from "../workflow/plan/uris.ts";
import type { Assembly } from "../run/assembly.ts";
import { lookUp } from "../workflow/graph.ts";

/** A loop's regions, cut loose: Loop Start reads nothing, Loop End writes nothing, and every document goes at the end. */
export function outlineLane({ graph, plan }: Assembly, loop: string): RegionOutline[] {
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
