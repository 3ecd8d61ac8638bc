// Works out which loops each operator is in, and refuses graphs whose loops do not nest like brackets.
import { type Graph, isLoopEnd, isLoopStart, lookUp, type Node, outputNest } from "./graph.ts";
import { limits } from "../validation/limits.ts";
import { type Problem, WorkflowError } from "../validation/workflow-error.ts";

const quote = JSON.stringify;

export function findNests(nodes: Graph["nodes"], problems: Problem[]): Pick<Graph, "nests" | "ends"> {
  const nests = new Map<string, readonly string[]>();
  const ends = new Map<string, string>();
  const bits = new Map<string, bigint>();
  /** For each node, a bit for each loop whose Loop End is upstream of it. */
  const after = new Map<string, bigint>();

  for (const node of nodes.values()) {
    const complain = (message: string): void => void problems.push({ operator: node.id, message });
    const sources = node.inputs.map(({ from }) => lookUp(nodes, from));
    let ended = sources.reduce((all, source) => all | lookUp(after, source.id), 0n);
    let nest = deepestNest(sources, nests, complain);

    const left = nest.find((loop) => ended & lookUp(bits, loop));
    if (left !== undefined) {
      const inside = sources.find((source) => outputNest(nests, source).includes(left));
      complain(
        `it comes after Loop End ${quote(ends.get(left))}, but reads ${quote(inside?.id)} from inside that ` +
          `loop's body; rows leave a loop only through its Loop End`,
      );
      nest = nest.slice(0, nest.indexOf(left));
    }

    if (isLoopStart(node)) {
      bits.set(node.id, 1n << BigInt(bits.size));
      nest = [...nest, node.id];
      if (nest.length > limits.nestingDepth) {
        const message = `loops are nested deeper than the limit of ${limits.nestingDepth}`;
        throw new WorkflowError([{ operator: node.id, message }]);
      }
    } else if (isLoopEnd(node)) {
      const start = nest.at(-1);
      if (start === undefined) complain("this Loop End has no open Loop Start before it");
      else if (ends.has(start)) {
        complain(
          `Loop Start ${quote(start)} has two Loop Ends, ${quote(ends.get(start))} and ${quote(node.id)}`,
        );
      } else {
        ends.set(start, node.id);
        ended |= lookUp(bits, start);
      }
    }
    nests.set(node.id, nest);
    after.set(node.id, ended);
  }

  for (const start of bits.keys()) {
    if (!ends.has(start)) problems.push({ operator: start, message: "this Loop Start has no Loop End" });
  }
  return { nests, ends };
}

function deepestNest(
  sources: readonly Node[],
  nests: Graph["nests"],
  complain: (message: string) => void,
): readonly string[] {
  let deepest: readonly string[] = [];
  for (const source of sources) {
    const nest = outputNest(nests, source);
    const [outer, inner] = nest.length > deepest.length ? [deepest, nest] : [nest, deepest];
    if (outer.every((loop, depth) => loop === inner[depth])) deepest = inner;
    else {
      const loops = `${quote(deepest.at(-1))} and ${quote(nest.at(-1))}`;
      complain(`it merges the bodies of loops ${loops}, and neither is inside the other`);
    }
  }
  return deepest;
}
