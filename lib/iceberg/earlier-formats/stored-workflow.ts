// How a workflow is compared with what a store of format 1 or 2 remembers of one.
import { type Graph, lookUp } from "../../workflow/graph.ts";
import type { Commit, Fingerprint } from "../commits/commit.ts";
import { digest } from "../run/digest.ts";
import { editablesOf, floatsOf, shapeOf } from "../run/fingerprint.ts";

/** What still matches the workflow takes its present digest, and what was not kept counts as the same. */
export function fingerprintIn({ workflow }: Commit, graph: Graph, given: Fingerprint): Fingerprint {
  if ("version" in workflow) return workflow;
  const { outputs, mode, regions, parameters } = workflow;
  const present = new Map(given.operators.map((operator) => [operator.id, operator]));
  const floats = workflow.floats && new Map(workflow.floats);
  const operators = workflow.operators.map(([id, shape, editables]) => {
    const node = graph.nodes.get(id);
    const written = node && floatsOf(node);
    const hasFloats = !floats || floats.get(id) === (written ? digest(written) : undefined);
    if (!node || !hasFloats || digest(shapeOf(node)) !== shape)
      return { id, shape, editables, functions: "" };
    const isSame = digest(editablesOf(node, (text) => text)) === editables;
    return isSame ? lookUp(present, id) : { ...lookUp(present, id), editables: "" };
  });
  return {
    ...given,
    operators,
    setup: digest([]),
    outputs,
    mode,
    regions,
    parameters: parameters.flatMap(([name, json]) =>
      graph.parameters.get(name)?.secret ? [] : [[name, digest(json)]],
    ),
  };
}

/**
 * Formats 1 and 2 hold no definition, so which translation of an import they were made from shows only in this. Nor
 * does one gain a definition when Temporal's workers take it to the present format.
 */
export function hasShapeOf({ workflow }: Commit, graph: Graph): boolean {
  const shapes =
    "version" in workflow
      ? workflow.operators.map(({ id, shape }) => [id, shape] as const)
      : workflow.operators;
  return (
    shapes.length === graph.nodes.size &&
    shapes.every(([id, shape]) => {
      const node = graph.nodes.get(id);
      return node && [shapeOf(node), [shapeOf(node), floatsOf(node)]].some((form) => digest(form) === shape);
    }) &&
    digest(workflow.outputs) === digest(graph.outputs.toSorted())
  );
}
