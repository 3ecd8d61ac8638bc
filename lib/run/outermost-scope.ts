// What a snippet can read outside every loop. A loop's variables lie over it, so a user's names always win.
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { Attempt, Scope, Variables } from "../snippets/host.ts";
import type { Iteration } from "./loops/iteration.ts";

export function outermostScope(attempt: Attempt, parameters: Variables): Scope {
  return Object.keys(parameters).length === 0 ? [{ attempt }] : [{ attempt }, { values: parameters }];
}

/** The parameters and the loops' variables. With `names`, others may be left out. */
export function variablesAt(
  state: Iteration | undefined,
  parameters: Variables,
  names?: readonly string[],
): Awaitable<Variables> {
  return andThen(state?.variables(names) ?? {}, (variables) => ({ ...parameters, ...variables }));
}
