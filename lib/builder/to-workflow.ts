// From the nodes whose rows are wanted to a plain workflow: finds all that they need, and gives out the ids.
import { loopEnd } from "../operators/loop-end.ts";
import { loopStart } from "../operators/loop-start.ts";
import { sameValue } from "../tables/same-value.ts";
import { type BuilderCall, builderCalls } from "../workflow/builder-calls.ts";
import { lookUp } from "../workflow/graph.ts";
import type { Parameter, Workflow, WorkflowOperator } from "../workflow/workflow.ts";
import { eachOperator } from "./each-operator.ts";
import { inputsOf, type Link, operatorNode, refuse, requireInReach, type FlowNode } from "./flow-node.ts";

export interface BuildOptions {
  /** The language of snippets that are text: "python" by default. */
  readonly language?: Workflow["language"];
  /** Code that runs first, once. Every snippet of its language sees its names, which are never stored. */
  readonly setup?: Workflow["setup"];
}

export interface Built {
  readonly workflow: Workflow;
  readonly idOf: (node: FlowNode) => string;
}

/** `names` are ids to prefer for nodes that were given none. */
export function toWorkflow(
  outputs: readonly FlowNode[],
  names: ReadonlyMap<FlowNode, string>,
  { language, setup }: BuildOptions,
): Built {
  outputs.forEach(requireInReach);
  const needed = neededFor(outputs);
  const nodes = needed.filter(({ declares }) => !declares);
  const ids = giveIds(nodes, names);
  const idOf = (node: FlowNode): string => lookUp(ids, operatorNode(node));

  function linked(link: Link): unknown {
    if ("serial" in link) return idOf(link);
    if (!("get" in link)) return link.map(idOf);
    return Object.fromEntries([...link].map(([name, node]) => [name, idOf(node)]));
  }

  function operatorOf(node: FlowNode): WorkflowOperator {
    const { type, ...properties } = node.entry;
    const ports = Object.entries(node.links).map(([port, link]) => [port, linked(link)]);
    const given = Object.entries(properties).filter(([, value]) => value !== undefined);
    const operator = Object.fromEntries([["type", type], ...ports, ...given]) as WorkflowOperator;
    builderCalls.set(operator, callOf(node));
    return operator;
  }

  const operators = Object.fromEntries(nodes.map((node) => [idOf(node), operatorOf(node)]));
  const parameters = parametersOf(needed);
  return {
    workflow: {
      ...(language && { language }),
      ...(parameters && { parameters }),
      ...(setup !== undefined && { setup }),
      operators,
      outputs: outputs.map(idOf),
    },
    idOf,
  };
}

const loopKeys = [
  "id",
  "endId",
  "body",
  "language",
  ...Object.keys({ ...loopStart.properties, ...loopEnd.properties }),
];

function callOf({ entry: { type }, links, site }: FlowNode): BuilderCall {
  const isLoop = type === "loopStart" || type === "loopEnd";
  const custom = Object.keys(links).length > 0 ? "pipe" : "source";
  const name = type === eachOperator ? "each" : isLoop ? "loop" : type;
  const call = typeof name === "string" ? `${name}()` : `${custom}(${name.type})`;
  return { describe: () => [call, site()].filter(Boolean).join(" at "), ...(isLoop && { keys: loopKeys }) };
}

function parametersOf(nodes: readonly FlowNode[]): Record<string, Parameter> | undefined {
  const parameters = new Map<string, Parameter>();
  for (const [name, parameter] of nodes.flatMap(({ declares = {} }) => Object.entries(declares))) {
    if (parameters.has(name) && !sameValue(parameters.get(name), parameter))
      refuse(`the parameter ${JSON.stringify(name)} is declared twice, differently`);
    parameters.set(name, parameter);
  }
  return parameters.size > 0 ? Object.fromEntries(parameters) : undefined;
}

function neededFor(outputs: readonly FlowNode[]): FlowNode[] {
  const needed = new Set(outputs);
  for (const { links, closes } of needed)
    for (const node of [...inputsOf(links), ...closes]) needed.add(node);
  return [...needed].toSorted((a, b) => a.serial - b.serial);
}

/** The user's own ids first, then the preferred names, then types: `map`, `map2`, `loop`, `loopEnd`. */
function giveIds(nodes: readonly FlowNode[], names: ReadonlyMap<FlowNode, string>): Map<FlowNode, string> {
  const ids = new Map<FlowNode, string>();
  const taken = new Set<string>();
  const lastNumber = new Map<string, number>();

  function give(node: FlowNode, stem: string): void {
    if (ids.has(node)) return;
    let [id, number] = [stem, lastNumber.get(stem) ?? 1];
    while (taken.has(id)) id = `${stem}${++number}`;
    lastNumber.set(stem, number);
    taken.add(id);
    ids.set(node, id);
  }

  for (const node of nodes) {
    if (node.id === undefined) continue;
    if (typeof node.id !== "string") refuse(`an "id" must be text`);
    if (taken.has(node.id)) refuse(`two operators were given the id ${JSON.stringify(node.id)}`);
    give(node, node.id);
  }
  for (const [node, name] of names) give(operatorNode(node), name);
  for (const node of nodes) {
    const { type } = node.entry;
    const [start] = node.closes;
    if (start) give(node, `${lookUp(ids, start)}End`);
    else give(node, type === "loopStart" ? "loop" : typeof type === "string" ? type : type.type);
  }
  return ids;
}
