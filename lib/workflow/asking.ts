import { ask } from "../operators/ask.ts";
import type { Graph, Node } from "./graph.ts";

export function isAsk({ definition }: Node): boolean {
  return definition === ask;
}

export function asksOf({ nodes }: Pick<Graph, "nodes">): Node[] {
  return [...nodes.values()].filter(isAsk);
}
