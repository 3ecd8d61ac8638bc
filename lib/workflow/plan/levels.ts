// Cuts a graph into levels, one for each loop and one for the top. At a level, an inner loop is a single unit.
import { type Graph, type Input, isLoopEnd, isLoopStart, lookUp, type Node, outputNest } from "../graph.ts";
import { isAsk } from "../asking.ts";
import { skips } from "../skipping.ts";

export type Mode = "pipelined" | "materialized";

export interface Unit {
  /** The operator, or the inner loop's Loop Start. */
  readonly id: string;
  readonly inner: Level | undefined;
  /** It is an `ask`, or a loop with one inside. */
  asks: boolean;
  readonly links: { readonly from: Unit; readonly mayStream: boolean }[];
}

export interface Level {
  readonly loops: readonly string[];
  readonly units: Unit[];
}

export function cutIntoLevels(graph: Graph, mode: Mode): Level {
  const top: Level = { loops: [], units: [] };
  const levels = new Map<string | undefined, Level>([[undefined, top]]);
  const operators = new Map<string, Unit>();
  const loops = new Map<string, Unit>();
  const read = new Set<Unit>();
  // An attempt is a run of a region. And in a loop that skips, one operator at a time makes it the same one that
  // fails, after the same side effects, in both modes and every interleaving.
  const standsAlone = (node: Node): boolean =>
    node.policy !== undefined || lookUp(graph.nests, node.id).some((loop) => skips(graph, loop));

  for (const node of graph.nodes.values()) {
    const nest = lookUp(graph.nests, node.id);
    if (isLoopStart(node)) {
      const loop = { id: node.id, inner: { loops: nest, units: [] }, links: [], asks: false };
      levels.set(node.id, loop.inner);
      loops.set(node.id, loop);
      lookUp(levels, nest.at(-2)).units.push(loop);
    }
    const unit = { id: node.id, inner: undefined, links: [], asks: isAsk(node) };
    if (unit.asks) for (const loop of nest) lookUp(loops, loop).asks = true;
    operators.set(node.id, unit);
    lookUp(levels, nest.at(-1)).units.push(unit);

    for (const input of node.inputs) {
      const source = lookUp(graph.nodes, input.from);
      const left = isLoopEnd(source) ? lookUp(graph.nests, source.id).at(-1) : undefined;
      const entered = nest[outputNest(graph.nests, source).length];
      const from = left === undefined ? lookUp(operators, source.id) : lookUp(loops, left);
      const to: Unit = entered === undefined ? unit : lookUp(loops, entered);
      to.links.push({
        from,
        mayStream:
          !from.inner &&
          !to.inner &&
          mayStream(source, input, mode) &&
          !standsAlone(source) &&
          !standsAlone(node),
      });
      read.add(from);
    }
  }

  // A Loop End waits for the side branches too: they read the variables that its `update` changes.
  for (const [start, end] of graph.ends) {
    const last = lookUp(operators, end);
    for (const unit of lookUp(levels, start).units) {
      if (unit !== last && !read.has(unit)) last.links.push({ from: unit, mayStream: false });
    }
  }
  return top;
}

function mayStream({ definition }: Node, input: Input, mode: Mode): boolean {
  // What adds to its output across runs is read from that output, or the modes would disagree.
  if (definition.blocking || definition.reusesOutputStorageOnReExecution) return false;
  return input.table === undefined && mode === "pipelined";
}
