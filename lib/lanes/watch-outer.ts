import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import { fatal } from "../../actors/fatal.ts";
import type { Warning } from "../run/events.ts";
import type { Iteration } from "../run/loops/iteration.ts";
import { RunError } from "../run/run-error.ts";

/**
 * Gives a check that fails once the body has changed an outer loop's variable in place. On a thread it changes
 * a copy, and a resumed loop repeats the changes of the iterations that were running at the commit.
 */
export async function watchOuter(
  loop: string,
  outer: Iteration,
  where: string,
): Promise<() => Promise<void>> {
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
        `its body changed the variable ${JSON.stringify(name)} of ${JSON.stringify(owner)} in place, which ${where} ` +
        `would give another result; make it in the body, or leave out "concurrency"`;
      throw fatal(new RunError(reason, { operator: loop, iterations: outer.path() }));
    }
  };
}

/** Gives a check that only warns, and is cheap: lanes on one thread share the variables, and may keep a cache there. */
export function glanceAtOuter(
  loop: string,
  outer: Iteration | undefined,
  warn: (warning: Warning) => void,
): Awaitable<() => Awaitable<void>> {
  if (!outer) return () => {};
  const { namespace, outer: further } = outer.entry;
  return andThen(namespace.sketches(), (before) =>
    andThen(
      glanceAtOuter(loop, further, warn),
      (checkFurther) => () =>
        andThen(namespace.sketches(), (after) => {
          for (const [name, sketch] of after) {
            if (before.get(name) === sketch) continue;
            const message =
              `its body changed the variable ${JSON.stringify(name)} of ${JSON.stringify(outer.loop)} in place, ` +
              `so a result that depends on it can vary with the order of the lanes`;
            warn({ operator: loop, message });
          }
          return checkFurther();
        }),
    ),
  );
}
