import { defaultTexts } from "../../workflow/settle-loop-snippets.ts";
import type { Language } from "../../snippets/host.ts";
import { type Graph, lookUp, type Node } from "../../workflow/graph.ts";
import { clip } from "./describe-value.ts";
import type { WorkflowRecord } from "./records.ts";

const ROOM = 4000;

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
    return { name, text: (isDefault && defaultTexts[language][name]) || clip(String(source), ROOM) };
  });
}
