// What a loop that skips adds to its workers' plans.
import type { WorkerPlan } from "../../../actors/schedule.ts";
import { type Graph, isLoopEnd, lookUp, type Node } from "../graph.ts";
import { listedIn, nodesUpTo, sideInputsOf } from "../loop-body.ts";
import { skippingLoopOf, skips } from "../skipping.ts";
import { backupUri, outputUris } from "./uris.ts";

export function skipPlanOf(
  graph: Graph,
  node: Node,
): Pick<WorkerPlan, "skipsTo" | "backups" | "inputsOnSkip"> {
  const skipsTo = skippingLoopOf(graph, node);
  const loop = lookUp(graph.nests, node.id).at(-1);
  if (!("role" in node.definition) || loop === undefined || !skips(graph, loop)) return { skipsTo };
  const backups = listedIn(graph, loop).map((id) => ({
    uri: outputUris(id).result,
    backup: backupUri(loop, id),
  }));
  if (!isLoopEnd(node)) return { skipsTo, backups };
  // What a side input did to an outer loop's variables is not this iteration's doing, and so outlives it.
  const sides = sideInputsOf(graph, loop, nodesUpTo(graph, loop, node.id));
  const inputsOnSkip = [loop, ...sides].map((from) => ({
    from,
    documents: outputUris(from),
    dependee: from !== loop,
    side: from !== loop,
  }));
  return { skipsTo, backups, inputsOnSkip };
}
