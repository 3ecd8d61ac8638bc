// A concurrent body may not change what its iterations share: the variables of the loops around it, and the global
// generators that were seeded outside it. Lanes would make such changes in any order, a thread would make them to a
// copy, and a resumed loop would make some twice.
import { fatal } from "../../actors/fatal.ts";
import type { Snippet } from "../snippets/host.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import type { Assembly } from "../run/assembly.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import { RunError } from "../run/run-error.ts";
import type { LanesSetup } from "./lane.ts";

const NEEDS = `but "concurrency" needs independent iterations`;

/** A text for each thing that is watched, by the message that tells of a change to it. */
type Digests = Map<string, string>;

/** Gives a check that rejects once the body has changed any of it, or nothing if it cannot. */
export async function watchShared(
  assembly: Assembly,
  { loop, outer, seeded }: LanesSetup,
): Promise<(() => Promise<void>) | undefined> {
  const digest = async (): Promise<Digests> =>
    new Map([...(await variablesAround(outer)), ...(await generators(assembly, loop, seeded))]);
  const before = await digest();
  if (before.size === 0) return undefined;
  return async () => {
    for (const [change, now] of await digest()) {
      if (before.get(change) === now) continue;
      const reason = `${change}, or leave out "concurrency"`;
      throw fatal(new RunError(reason, { operator: loop, iterations: outer?.path() ?? [] }));
    }
  };
}

export function seededOutside(
  { graph, hosts }: Pick<Assembly, "graph" | "hosts">,
  loop: string,
): readonly string[] {
  const body = pythonIn(graph, loop);
  return body.length > 0 ? hosts.seededOutside(body) : [];
}

async function variablesAround(innermost: Iteration | undefined): Promise<Digests> {
  const digests: Digests = new Map();
  for (let outer = innermost; outer; outer = outer.entry.outer) {
    for (const [name, digest] of await outer.entry.namespace.digests()) {
      const variable = `the variable ${JSON.stringify(name)} of ${JSON.stringify(outer.loop)}`;
      digests.set(`its body changed ${variable} in place, ${NEEDS}; make it in the body`, digest);
    }
  }
  return digests;
}

async function generators(
  { graph, hosts }: Assembly,
  loop: string,
  seeded: readonly string[],
): Promise<Digests> {
  if (seeded.length === 0) return new Map();
  const names = seeded.map((name) => JSON.stringify(name)).join(" or ");
  const advice = `seed in the body, as with ${seeded[0]}.seed(i)`;
  const digest = await hosts.get("python").digestGenerators?.(seeded, pythonIn(graph, loop));
  return new Map([[`it draws from ${names}, seeded outside its body, ${NEEDS}; ${advice}`, digest ?? ""]]);
}

function pythonIn(graph: Graph, loop: string): Snippet[] {
  const ends = [loop, lookUp(graph.ends, loop)];
  return [...graph.nodes.values()]
    .filter(({ id }) => !ends.includes(id) && lookUp(graph.nests, id).includes(loop))
    .flatMap(({ snippets }) => [...snippets.values()])
    .filter(({ language }) => language === "python");
}
