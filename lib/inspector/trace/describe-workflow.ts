import { controllerMachine } from "../../../actors/controller-machine.ts";
import { coordinatorMachine } from "../../../actors/coordinator-machine.ts";
import { workerMachine } from "../../../actors/worker-machine.ts";
import type { Plan } from "../../workflow/plan/plan-graph.ts";
import { takesOuterVariables } from "../../run/steering/edit-variables.ts";
import type { Language } from "../../snippets/host.ts";
import type { Graph, Node } from "../../workflow/graph.ts";
import { describeMachine } from "./describe-machine.ts";
import { describeSnippets } from "./describe-snippets.ts";
import { describeValue } from "./describe-value.ts";
import type { WorkflowRecord } from "./records.ts";

const ROOM = 200;

/** All that a viewer needs to draw a run, so that a trace opens without its workflow. */
export function describeWorkflow(
  graph: Graph,
  { mode, regions, links, loops }: Plan,
  language: Language,
): WorkflowRecord {
  return {
    type: "workflow",
    mode,
    operators: [...graph.nodes.values()].map((node) => describeOperator(graph, node, language)),
    regions: regions.map((region) => ({
      id: region.id,
      operators: [...region.operators],
      loops: [...region.loops],
    })),
    links: [...links],
    loops: loops.map(({ start, end }) => ({
      start,
      end,
      nest: [...(graph.nests.get(start) ?? [start])],
      holdsOuter: takesOuterVariables(graph, start),
    })),
    statecharts: {
      controller: describeMachine(controllerMachine),
      coordinator: describeMachine(coordinatorMachine),
      worker: describeMachine(workerMachine),
    },
  };
}

function describeOperator(graph: Graph, node: Node, language: Language): WorkflowRecord["operators"][0] {
  const { id, definition, snippets, properties } = node;
  const shownAsSnippets = new Set([...snippets.keys()].map((name) => name.split(".")[0]));
  return {
    id,
    type: definition.type,
    snippets: describeSnippets(graph, node, language),
    properties: Object.entries({ ...properties, ...node.policy })
      .filter(([name, value]) => value !== undefined && !shownAsSnippets.has(name))
      .map(([name, value]) => ({ name, text: describeValue(value, ROOM) })),
  };
}
