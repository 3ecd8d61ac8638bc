// A lane in another thread or process gets its loop as a workflow of plain data.
import { builtIn } from "../operators/built-in.ts";
import { type Graph, lookUp, type Node } from "./graph.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { Workflow } from "./workflow.ts";
import { concurrencyOf } from "./concurrency.ts";
import { listedIn, nodesIn, sideInputsOf } from "./loop-body.ts";
import { skips } from "./skipping.ts";

/** What in the concurrent loops cannot be sent `to` another place. */
export function portabilityProblems(graph: Graph, to: string): Problem[] {
  const concurrent = ({ id }: Node): boolean =>
    lookUp(graph.nests, id).some((loop) => concurrencyOf(graph, loop) > 1);
  return unsendable([...graph.nodes.values()].filter(concurrent), to);
}

export function unsendable(nodes: readonly Node[], to: string): Problem[] {
  return nodes.flatMap(({ id, definition, written, snippets }) => {
    if (!builtIn.includes(definition))
      return [{ operator: id, message: `a custom operator cannot be sent to ${to}` }];
    // A loop's default snippets are functions too, but the other side makes its own.
    const isUsers = (name: string): boolean => !("role" in definition) || written[name] !== undefined;
    return [...snippets.values()]
      .filter(({ name, source }) => typeof source === "function" && isUsers(name))
      .map(({ name }) => ({
        operator: id,
        message: `${name}: a function cannot be sent to ${to}; write it as text, with "language": "javascript"`,
      }));
  });
}

/** The loop whole, the loops around it by their two ends, and an empty stand-in for whatever it reads. */
export function laneWorkflow(graph: Graph, loop: string): Workflow {
  const operators = new Map<string, Workflow["operators"][string]>();
  const standIn = { type: "values", rows: [] };
  for (const id of sideInputsOf(graph, loop)) operators.set(id, standIn);
  let source = "input";
  while (graph.nodes.has(source)) source += "#";
  operators.set(source, standIn);

  const nest = lookUp(graph.nests, loop);
  for (const [depth, id] of nest.slice(0, -1).entries()) {
    const { language, written } = lookUp(graph.nodes, id);
    // It runs again for its imports and functions; the variables are laid over it.
    const { initialization, each, freshTable } = written;
    const entering =
      typeof initialization === "string" ? { initialization, each, freshTable } : { initialization: "" };
    // Inside a loop that skips, the plan is another.
    const onError = skips(graph, id) ? "skip" : "fail";
    const inner = lookUp(graph.ends, nest[depth + 1] ?? loop);
    operators.set(id, { type: "loopStart", input: nest[depth - 1] ?? source, language, ...entering });
    operators.set(lookUp(graph.ends, id), { type: "loopEnd", input: inner, language, onError });
  }
  for (const { id, written, definition, language } of nodesIn(graph, loop)) {
    const input = id === loop ? { input: nest.at(-2) ?? source } : {};
    operators.set(id, { ...written, ...input, type: definition.type, language });
  }
  const parameters = Object.fromEntries(graph.parameters);
  return { parameters, operators: Object.fromEntries(operators), outputs: listedIn(graph, loop) };
}
