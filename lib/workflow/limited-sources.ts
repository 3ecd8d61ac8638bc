// Finds the sources that can stop early: every way out of them comes to an operator that wants only so many rows.
import type { Graph, Node } from "./graph.ts";

export interface Branch {
  readonly node: Node;
  /** The readers on the way to such operators. */
  readonly next: readonly Branch[];
}

/** A limit further from its source than this is not looked for, which keeps the stack shallow. */
const MOST_STEPS = 200;

export function limitedSources({ nodes, nests, outputs }: Graph): Branch[] {
  if (![...nodes.values()].some(({ definition }) => "rowsWanted" in definition)) return [];
  const readers = new Map<string, Node[]>([...nodes.keys()].map((id) => [id, []]));
  for (const node of nodes.values()) for (const { from } of node.inputs) readers.get(from)?.push(node);

  /** Undefined if anything needs all of its rows. */
  function readersOf({ id, policy }: Node, steps: number): Branch[] | undefined {
    const next =
      steps < MOST_STEPS ? (readers.get(id) ?? []).map((reader) => branchAt(reader, steps + 1)) : [];
    const isLimited =
      next.length > 0 && !policy && !outputs.includes(id) && next.every((branch) => branch !== undefined);
    return isLimited ? next : undefined;
  }
  function branchAt(node: Node, steps: number): Branch | undefined {
    const { id, definition, properties, policy } = node;
    if (!definition.pure || policy || Number(properties["workers"] ?? 1) > 1 || nests.get(id)?.length)
      return undefined;
    const next = readersOf(node, steps);
    return next || "rowsWanted" in definition ? { node, next: next ?? [] } : undefined;
  }
  return [...nodes.values()].flatMap((node) => {
    const next = node.inputs.length === 0 ? readersOf(node, 0) : undefined;
    return next ? { node, next } : [];
  });
}
