// From whatever the user gave to a graph, finding as many problems as can be found in one go.
import { independenceProblems } from "./concurrency.ts";
import { settleLoopSnippets, withCopiedRows } from "./settle-loop-snippets.ts";
import { builtIn, reservedTypes } from "../operators/built-in.ts";
import type { Definition, OperatorDefinition } from "../operators/define-operator.ts";
import { isRecord } from "../validation/is-record.ts";
import type { Snippet } from "../snippets/host.ts";
import { findNests } from "./find-nests.ts";
import { type Graph, lookUp, type Node, outputNest } from "./graph.ts";
import { limits } from "../validation/limits.ts";
import { suggest } from "../validation/nearest.ts";
import { unknownVariableProblems } from "./bind-variables.ts";
import { withCalls } from "./builder-calls.ts";
import { readParameters } from "./parameters.ts";
import { isDefinition, readLanguage, readOperator } from "./read-operator.ts";
import { type Complain, refuseUnknownKeys } from "./read-properties.ts";
import { readSetup } from "./read-setup.ts";
import { findCycle, topologicalOrder } from "./topological-order.ts";
import { type Problem, WorkflowError } from "../validation/workflow-error.ts";
import { readsFailures, skippingProblems } from "./skipping.ts";

export interface Reading {
  /** Absent when there are problems. */
  readonly graph: Graph | undefined;
  readonly problems: readonly Problem[];
  /** Not yet compiled, so they may hold more problems. */
  readonly snippets: readonly Snippet[];
}

const quote = JSON.stringify;

export function readWorkflow(workflow: unknown, custom: readonly OperatorDefinition[] = []): Reading {
  const problems: Problem[] = [];
  const complain: Complain = (message) => void problems.push({ message });
  if (!isRecord(workflow)) throw new WorkflowError([{ message: `a workflow is an object with "operators"` }]);
  const { version = 1, operators, outputs } = workflow;
  if (version !== 1) {
    const message = `this release reads workflows of "version": 1, not ${typeof version === "string" ? quote(version) : String(version)}`;
    throw new WorkflowError([{ message }]);
  }
  refuseUnknownKeys(
    workflow,
    ["operators", "outputs", "parameters", "setup", "language", "version", "$schema"],
    complain,
  );
  const parameters = readParameters(workflow["parameters"], complain);
  const language = readLanguage(workflow["language"], "python", complain);
  const setup = readSetup(workflow["setup"], language, complain);
  const entries = new Map(isRecord(operators) ? Object.entries(operators) : []);
  if (entries.size === 0) complain(`"operators" must be an object from id to operator, with at least one`);
  if (entries.size > limits.operators) {
    throw new WorkflowError([
      { message: `${entries.size} operators is over the limit of ${limits.operators}` },
    ]);
  }

  const definitions = knownDefinitions(custom, complain);
  const found = new Map<string, Node>();
  let linked = true;
  // Sorted, so that the order of keys never matters.
  for (const id of [...entries.keys()].toSorted()) {
    const complainOfIt: Complain = (message) => void problems.push({ operator: id, message });
    const node = readOperator(id, entries.get(id), definitions, language, complainOfIt);
    if (node) found.set(id, node);
    if (!node || ("role" in node.definition && node.inputs.length === 0)) linked = false;
    for (const { from } of node?.inputs ?? []) {
      if (entries.has(from)) continue;
      complainOfIt(`it reads ${quote(from)}, which is no operator's id${suggest(from, entries.keys())}`);
      linked = false;
    }
  }
  const listed = readOutputs(outputs, entries, complain);

  const nodes = linked ? inOrderOfFlow(found, complain) : undefined;
  let graph: Graph | undefined;
  if (nodes) {
    const { nests, ends } = findNests(nodes, problems);
    for (const [start, end] of ends) {
      const settled = settleLoopSnippets(lookUp(nodes, start), lookUp(nodes, end), problems);
      for (const node of settled) nodes.set(node.id, node);
    }
    for (const [id, nest] of nests) nodes.set(id, withCopiedRows(lookUp(nodes, id), nest, nodes));
    problems.push(
      ...independenceProblems({ nodes, nests, ends }),
      ...skippingProblems({ nodes, nests, ends }),
      ...unknownVariableProblems({ nodes, nests, parameters }),
    );
    const readers = [...nodes.values()].filter((node) => !readsFailures(node));
    const read = new Set(readers.flatMap(({ inputs }) => inputs.map(({ from }) => from)));
    const isOutput = (id: string): boolean =>
      !read.has(id) && outputNest(nests, lookUp(nodes, id)).length === 0;
    graph = {
      nodes,
      nests,
      ends,
      parameters,
      setup,
      outputs: listed ?? [...entries.keys()].filter(isOutput),
    };
  }
  const snippets = [...(nodes ?? found).values()].flatMap((node) => [...node.snippets.values()]);
  return {
    graph: problems.length === 0 ? graph : undefined,
    problems: withCalls(operators, problems),
    snippets: [...setup, ...snippets],
  };
}

function knownDefinitions(custom: unknown, complain: Complain): Map<string, Definition> {
  const definitions = new Map(builtIn.map((definition) => [definition.type, definition]));
  if (!Array.isArray(custom) || !custom.every(isDefinition)) {
    complain(`options: "operators" must be a list of what defineOperator gives`);
    return definitions;
  }
  for (const definition of custom) {
    const known = definitions.get(definition.type);
    const givesWay = known && builtIn.includes(known) && !reservedTypes.has(known.type);
    if (known && known !== definition && !givesWay)
      complain(`two operators are defined with the type ${quote(definition.type)}`);
    else definitions.set(definition.type, definition);
  }
  return definitions;
}

function readOutputs(
  outputs: unknown,
  entries: ReadonlyMap<string, unknown>,
  complain: Complain,
): string[] | undefined {
  if (outputs === undefined) return undefined;
  if (!Array.isArray(outputs) || !outputs.every((id) => typeof id === "string")) {
    return complain(`"outputs" must be a list of operator ids`);
  }
  for (const id of outputs) {
    if (entries.has(id)) continue;
    complain(`"outputs" lists ${quote(id)}, which is no operator's id${suggest(id, entries.keys())}`);
  }
  return [...new Set(outputs)];
}

function inOrderOfFlow(nodes: ReadonlyMap<string, Node>, complain: Complain): Map<string, Node> | undefined {
  const sources = (id: string): string[] => lookUp(nodes, id).inputs.map(({ from }) => from);
  const order = topologicalOrder([...nodes.keys()], sources);
  if (order.length === nodes.size) return new Map(order.map((id) => [id, lookUp(nodes, id)]));
  const leftOut = new Set(nodes.keys());
  for (const id of order) leftOut.delete(id);
  const cycle = findCycle(leftOut, sources).map((id) => quote(id));
  complain(
    `the links form a cycle, ${cycle.join(" -> ")}; a loop is a loopStart and a loopEnd, with no link back`,
  );
  return undefined;
}
