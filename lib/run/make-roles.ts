// Gives each node the operator that its worker runs.
import type { Role } from "../../actors/schedule.ts";
import { Loop } from "../loops/loop.ts";
import { type Graph, lookUp, type Node } from "../workflow/graph.ts";
import { adaptOperator } from "./adapt-operator.ts";
import type { Services } from "./services.ts";

export function makeLoops({ nodes, ends }: Graph, services: Services): Map<string, Loop> {
  return new Map(
    [...ends].map(([start, end]) => [start, new Loop(lookUp(nodes, start), lookUp(nodes, end), services)]),
  );
}

export function roleOf(node: Node, graph: Graph, loops: ReadonlyMap<string, Loop>, services: Services): Role {
  const { definition } = node;
  if (!("role" in definition))
    return { kind: "operator", operator: adaptOperator(node, definition, services) };
  return { kind: definition.role, operator: lookUp(loops, lookUp(graph.nests, node.id).at(-1) ?? node.id) };
}
