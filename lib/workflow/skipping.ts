// Which loops skip a failed iteration, and what a workflow must keep to for that.
import { failures } from "../operators/failures.ts";
import type { Problem } from "../validation/workflow-error.ts";
import { type Graph, isLoopEnd, lookUp, type Node } from "./graph.ts";

type Loops = Pick<Graph, "nodes" | "nests" | "ends">;

export function skips({ nodes, ends }: Loops, loop: string): boolean {
  return nodes.get(ends.get(loop) ?? "")?.properties["onError"] === "skip";
}

/** The loop that a failure of this operator goes to. A loop never skips a failure of its own ends. */
export function skippingLoopOf(graph: Loops, node: Node): string | undefined {
  const nest = lookUp(graph.nests, node.id);
  return ("role" in node.definition ? nest.slice(0, -1) : nest).findLast((loop) => skips(graph, loop));
}

/** Whether it reads its input's skipped iterations in place of its rows. */
export function readsFailures({ definition }: Node): boolean {
  return definition === failures;
}

export function skippingProblems(graph: Loops): Problem[] {
  return [...graph.nodes.values()].flatMap((node) => {
    const message = readsFailures(node) ? failuresProblem(graph, node) : reuseProblem(graph, node);
    return message ? { operator: node.id, message } : [];
  });
}

function failuresProblem({ nodes }: Loops, { inputs: [input] }: Node): string | undefined {
  const source = input && lookUp(nodes, input.from);
  if (!source || (isLoopEnd(source) && source.properties["onError"] === "skip")) return undefined;
  return `its input must be a Loop End with "onError": "skip", which ${JSON.stringify(source.id)} is not`;
}

function reuseProblem(graph: Loops, node: Node): string | undefined {
  if (!node.definition.reusesOutputStorageOnReExecution || isLoopEnd(node)) return undefined;
  const loop = skippingLoopOf(graph, node);
  return (
    loop &&
    `it adds to its output from run to run, which a skip in ${JSON.stringify(loop)} could not take back`
  );
}
