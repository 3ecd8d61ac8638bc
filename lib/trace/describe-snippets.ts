import type { Language } from "../snippets/host.ts";
import { type Graph, lookUp, type Node } from "../workflow/graph.ts";
import { clip } from "./describe-value.ts";
import type { WorkflowRecord } from "./format.ts";

const ROOM = 4000;

const counting = { initialization: "i = 0", update: "i += 1" };
const defaults: Record<Language, Record<string, string>> = {
  python: { ...counting, output: "table.iloc[i]", condition: "i < len(table)" },
  javascript: { ...counting, output: "table.get(i)", condition: "i < table.numRows" },
};

/** A loop's defaults may run as functions of ours, so they are given as the user would have written them. */
export function describeSnippets(
  graph: Graph,
  node: Node,
  ofWorkflow: Language,
): WorkflowRecord["operators"][0]["snippets"] {
  const loop = "role" in node.definition ? graph.nests.get(node.id)?.at(-1) : undefined;
  const ends =
    loop === undefined ? [] : [loop, lookUp(graph.ends, loop)].map((id) => lookUp(graph.nodes, id));
  // With no snippet of its own, a loop runs as JavaScript whatever its language.
  const hasOwn = ends.some(({ snippets, properties }) =>
    [...snippets.keys()].some((name) => properties[name]),
  );
  const language = hasOwn
    ? node.language
    : ((node.written["language"] as Language | undefined) ?? ofWorkflow);
  return [...node.snippets].map(([name, { source }]) => {
    const isDefault = loop !== undefined && node.properties[name] === undefined;
    return { name, text: (isDefault && defaults[language][name]) || clip(String(source), ROOM) };
  });
}
