// A lane in another thread or process gets its loop as a workflow of plain data.
import { builtIn } from "../operators/built-in.ts";
import { type Graph, lookUp, type Node } from "./graph.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { Workflow } from "./workflow.ts";
import { concurrencyOf } from "./concurrency.ts";
import { listedIn, nodesIn, sideInputsOf } from "./loop-body.ts";
import { skips } from "./skipping.ts";

/** What in the concurrent loops cannot be sent `to` another place, without a module that holds it. */
export function portabilityProblems(graph: Graph, to: string): Problem[] {
  const concurrent = ({ id }: Node): boolean =>
    lookUp(graph.nests, id).some((loop) => concurrencyOf(graph, loop) > 1);
  const advice = `make the workflow a module's default export, and give that module's URL as the option "module"`;
  return [...graph.nodes.values()].filter(concurrent).flatMap((node) =>
    codeIn(node).map((code) => ({
      operator: node.id,
      message: `${code} cannot be sent to ${to}; ${advice}`,
    })),
  );
}

/** Each piece of the user's JavaScript that is not text, as messages name it. */
export function codeIn({ definition, written, snippets }: Node): string[] {
  // A loop's default snippets are functions too, but the other side makes its own.
  const isUsers = (name: string): boolean => !("role" in definition) || written[name] !== undefined;
  const functions = [...snippets.values()]
    .filter(({ name, source }) => typeof source === "function" && isUsers(name))
    .map(({ name }) => `${name}: a function`);
  return functions.length > 0 || builtIn.includes(definition) ? functions : ["a custom operator"];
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
  // Python takes long to start, so it does not for its `setup` alone.
  const snippets = [...nodesIn(graph, loop), ...nest.map((id) => lookUp(graph.nodes, id))].flatMap((node) => [
    ...node.snippets.values(),
  ]);
  const needed = graph.setup.filter(({ language }) => snippets.some((each) => each.language === language));
  const setup = needed.length > 0 && {
    setup: Object.fromEntries(needed.map(({ language, source }) => [language, source])),
  };
  return { ...setup, parameters, operators: Object.fromEntries(operators), outputs: listedIn(graph, loop) };
}
