import type { Variables } from "../../snippets/host.ts";
import { suggest } from "../../validation/nearest.ts";
import { concurrencyOf } from "../../workflow/concurrency.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";
import type { Assembly } from "../assembly.ts";
import type { Iteration } from "../loops/iteration.ts";

const quote = JSON.stringify;

/** Checks an edit of a paused loop's variables, and gives the function that makes it. */
export async function prepareEdit(
  { graph, loops }: Assembly,
  loop: string,
  values: Variables,
): Promise<() => void> {
  if (!loops.has(loop))
    throw new Error(`there is no Loop Start ${quote(loop)}${suggest(loop, loops.keys())}`);
  const stateOf = (id: string): Iteration | undefined => {
    const state = lookUp(loops, id).current;
    const outer = state?.entry.outer;
    // A skip leaves an inner loop without ending it.
    const around = outer && stateOf(outer.loop);
    return around?.entry === outer?.entry && around?.iteration === outer?.iteration ? state : undefined;
  };
  if (lookUp(graph.nests, loop).some((each) => concurrencyOf(graph, each) > 1))
    throw new Error(
      `the iterations of ${quote(loop)} run several at once, so its variables cannot be edited`,
    );
  const state = stateOf(loop);
  if (!state) throw new Error(`${quote(loop)} is not under way, so it has no variables to edit`);

  for (const inner of graph.ends.keys()) {
    if (inner === loop || !lookUp(graph.nests, inner).includes(loop) || !stateOf(inner)) continue;
    if (takesOuterVariables(graph, inner))
      throw new Error(
        `${quote(inner)} is under way inside ${quote(loop)} with its variables; step ${quote(loop)} first`,
      );
  }

  const { namespace, parts } = state.entry;
  const known = Object.keys(await namespace.read());
  for (const name of Object.keys(values)) {
    if (!known.includes(name))
      throw new Error(`${quote(loop)} has no variable ${quote(name)}${suggest(name, known)}`);
    if (parts && Object.hasOwn(parts.variables(state.iteration), name))
      throw new Error(`"each" sets ${quote(name)} anew in every iteration, so it cannot be edited`);
  }
  return () => state.edit(values);
}

/** Such a loop takes the outer variables as it is entered, and would go on with the old values. */
export function takesOuterVariables({ nodes, ends }: Graph, loop: string): boolean {
  const [first, last] = [lookUp(nodes, loop).written, lookUp(nodes, lookUp(ends, loop)).written];
  return Boolean(first["output"] ?? last["update"] ?? last["condition"] ?? first["concurrency"]);
}
