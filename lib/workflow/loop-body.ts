// What a loop takes from, and gives to, the rest of its workflow.
import { type Graph, lookUp, type Node } from "./graph.ts";

/** Both ends included. */
export function nodesIn({ nodes, nests }: Graph, loop: string): Node[] {
  return [...nodes.values()].filter(({ id }) => lookUp(nests, id).includes(loop));
}

/** The last operator of each side branch. */
export function sideBranchesOf(graph: Graph, loop: string): string[] {
  const nodes = nodesIn(graph, loop);
  const read = new Set(nodes.flatMap(({ inputs }) => inputs.map(({ from }) => from)));
  return nodes.map(({ id }) => id).filter((id) => !read.has(id) && id !== graph.ends.get(loop));
}

/** One of the loop's operators, and those of them that lead to it. */
export function nodesUpTo(graph: Graph, loop: string, last: string): Node[] {
  const reached = new Set([last]);
  return nodesIn(graph, loop)
    .toReversed()
    .filter(({ id, inputs }) => {
      if (reached.has(id)) for (const { from } of inputs) reached.add(from);
      return reached.has(id);
    });
}

export function sideInputsOf(graph: Graph, loop: string, readers = nodesIn(graph, loop)): string[] {
  const body = readers.filter(({ id }) => id !== loop);
  const read = new Set(body.flatMap(({ inputs }) => inputs.map(({ from }) => from)));
  return [...read].filter((id) => !lookUp(graph.nests, id).includes(loop));
}

/** The workflow's outputs that come from inside the loop. */
export function listedIn({ outputs, nests, ends }: Graph, loop: string): string[] {
  return outputs.filter((id) => lookUp(nests, id).includes(loop) && id !== ends.get(loop));
}
