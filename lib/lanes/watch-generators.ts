// A body that draws from generators which were seeded outside it gets the next numbers of one sequence. A thread has
// a sequence of its own, and a resumed loop draws again for the iterations that were running at the commit.
import { fatal } from "../../actors/fatal.ts";
import type { Snippet } from "../snippets/host.ts";
import { type Graph, lookUp } from "../workflow/graph.ts";
import type { Assembly } from "../run/assembly.ts";
import { RunError } from "../run/run-error.ts";

export function seededOutside(
  { graph, hosts }: Pick<Assembly, "graph" | "hosts">,
  loop: string,
): readonly string[] {
  const body = pythonIn(graph, loop);
  return body.length > 0 ? hosts.seededOutside(body) : [];
}

/** Gives a check that fails once the body has drawn from one of them without seeding it first. */
export async function watchGenerators(
  { graph, hosts }: Assembly,
  loop: string,
  seeded: readonly string[],
): Promise<() => Promise<void>> {
  const body = pythonIn(graph, loop);
  const digest = async () => hosts.get("python").digestGenerators?.(seeded, body);
  const before = await digest();
  return async () => {
    if ((await digest()) === before) return;
    const names = seeded.map((name) => JSON.stringify(name)).join(" or ");
    const reason =
      `it draws from ${names}, seeded outside its body, but "concurrency" needs independent ` +
      `iterations; seed in the body, as with ${seeded[0]}.seed(i), or leave out "concurrency"`;
    throw fatal(new RunError(reason, { operator: loop }));
  };
}

function pythonIn(graph: Graph, loop: string): Snippet[] {
  const ends = [loop, lookUp(graph.ends, loop)];
  return [...graph.nodes.values()]
    .filter(({ id }) => !ends.includes(id) && lookUp(graph.nests, id).includes(loop))
    .flatMap(({ snippets }) => [...snippets.values()])
    .filter(({ language }) => language === "python");
}
