// A body that draws from generators which were seeded outside it gets the next numbers of one sequence. A thread has
// a sequence of its own, and a resumed loop draws again for the iterations that were running at the commit.
import { fatal } from "../../../actors/fatal.ts";
import { lookUp } from "../../workflow/graph.ts";
import type { Assembly } from "../assembly.ts";
import { RunError } from "../run-error.ts";

export function isSeededOutside({ graph, hosts }: Assembly, loop: string): boolean {
  const ends = [loop, lookUp(graph.ends, loop)];
  const body = [...graph.nodes.values()]
    .filter(({ id }) => !ends.includes(id) && lookUp(graph.nests, id).includes(loop))
    .flatMap(({ snippets }) => [...snippets.values()])
    .filter(({ language }) => language === "python");
  return body.length > 0 && hosts.seedsApartFrom(body);
}

/** Gives a check that fails once the generators have been drawn from. */
export async function watchGenerators(
  { hosts }: Assembly,
  loop: string,
  where: string,
): Promise<() => Promise<void>> {
  const before = await hosts.saveGenerators();
  return async () => {
    const after = await hosts.saveGenerators();
    // A generator whose module was imported meanwhile comes last, and nothing outside has seeded it.
    if (before === undefined || after?.startsWith(before.slice(0, -1))) return;
    const reason =
      `it draws from "random" or "numpy.random", seeded outside its body, which ${where} would give another ` +
      `result; seed in the body, as with random.seed(i), or leave out "concurrency"`;
    throw fatal(new RunError(reason, { operator: loop }));
  };
}
