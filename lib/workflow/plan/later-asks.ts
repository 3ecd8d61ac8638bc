import { isAsk } from "../asking.ts";
import { type Graph, lookUp, type Node } from "../graph.ts";
import type { Plan } from "./plan-graph.ts";

/** The asks that stand right after this one and need nothing from it, so that their rows are there when it parks. */
export function laterAsks({ nodes }: Graph, { regions }: Plan, id: string): Node[] {
  const position = regions.findIndex(({ operators }) => operators.includes(id));
  const later: Node[] = [];
  for (const {
    operators: [next = ""],
  } of regions.slice(position + 1)) {
    const node = lookUp(nodes, next);
    const from = node.inputs[0]?.from;
    if (!isAsk(node) || from === id || later.some((each) => each.id === from)) break;
    later.push(node);
  }
  return later;
}
