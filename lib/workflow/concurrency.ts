// Which loops run several iterations at once, and what they must give up for it.
import { type Graph, isLoopEnd, lookUp } from "./graph.ts";
import type { Problem } from "../validation/workflow-error.ts";

export function concurrencyOf({ nodes }: Pick<Graph, "nodes">, loop: string): number {
  return Number(lookUp(nodes, loop).properties["concurrency"] ?? 1);
}

/** The loops whose variables a concurrent loop's body can read. */
export function loopsAroundConcurrency(graph: Graph): string[] {
  const concurrent = [...graph.ends.keys()].filter((loop) => concurrencyOf(graph, loop) > 1);
  return concurrent.flatMap((loop) => lookUp(graph.nests, loop).slice(0, -1));
}

export function independenceProblems(graph: Pick<Graph, "nodes" | "nests" | "ends">): Problem[] {
  const problems: Problem[] = [];
  const needs = `"concurrency" needs independent iterations`;
  for (const [start, end] of graph.ends) {
    const { properties, snippets } = lookUp(graph.nodes, start);
    if (!properties["concurrency"] || !properties["each"]) continue;
    const names = [...snippets.keys(), ...lookUp(graph.nodes, end).snippets.keys()].map(
      (name) => `"${name}"`,
    );
    if (names.length > 0) {
      problems.push({ operator: start, message: `${needs}, so the loop cannot have ${names.join(" or ")}` });
    }
  }
  for (const node of graph.nodes.values()) {
    if (!node.definition.reusesOutputStorageOnReExecution || isLoopEnd(node)) continue;
    const loop = lookUp(graph.nests, node.id).find((each) => concurrencyOf(graph, each) > 1);
    if (loop === undefined) continue;
    const message = `it adds to its output from run to run, but in ${JSON.stringify(loop)} ${needs}`;
    problems.push({ operator: node.id, message });
  }
  return problems;
}
