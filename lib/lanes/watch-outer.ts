import { fatal } from "../../actors/fatal.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import { RunError } from "../run/run-error.ts";

/**
 * Gives a check that fails once the body has changed an outer loop's variable in place. On a thread it changes
 * a copy, and a resumed loop repeats the changes of the iterations that were running at the commit.
 */
export async function watchOuter(loop: string, outer: Iteration): Promise<() => Promise<void>> {
  const watched: [Iteration, ReadonlyMap<string, string>][] = [];
  for (let each: Iteration | undefined = outer; each; each = each.entry.outer) {
    watched.push([each, await each.entry.namespace.digests()]);
  }
  return async () => {
    for (const [{ loop: owner, entry }, before] of watched) {
      const [name] =
        [...(await entry.namespace.digests())].find(([each, digest]) => before.get(each) !== digest) ?? [];
      if (name === undefined) continue;
      const reason =
        `its body changed the variable ${JSON.stringify(name)} of ${JSON.stringify(owner)} in place, but "concurrency" ` +
        `needs independent iterations; make it in the body, or leave out "concurrency"`;
      throw fatal(new RunError(reason, { operator: loop, iterations: outer.path() }));
    }
  };
}
