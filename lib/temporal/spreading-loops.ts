import { concurrencyOf } from "../workflow/concurrency.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";

/** The loops whose iterations go to several workers. */
export function spreadingLoops(graph: Graph): string[] {
  const isOutermost = (loop: string): boolean => lookUp(graph.nests, loop).length === 1;
  return [...graph.ends.keys()].filter((loop) => isOutermost(loop) && concurrencyOf(graph, loop) > 1);
}
