import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import { copyVariables } from "../snippets/copy-variables.ts";
import type { Variables } from "../snippets/host.ts";
import { sameValue } from "../tables/same-value.ts";
import { isRecord } from "../validation/is-record.ts";
import type { Iteration } from "./loops/iteration.ts";

/** The state with what an operator's `state` or `stateAfter` hook changes. */
export function runStateHook(
  operator: string,
  hook: (variables: Variables) => Awaitable<Variables | void>,
  state: Iteration,
  variables: Awaitable<Variables>,
): Awaitable<Iteration> {
  // The hook gets a copy, or what it changed in place would reach other branches, or look unchanged.
  return andThen(variables, (before) =>
    andThen(hook(copyVariables(before)), (after) => {
      if (after === undefined || after === null) return state;
      if (!isRecord(after))
        throw new TypeError("the state hook must return an object of variables, or nothing");
      if (Object.hasOwn(after, "table")) throw new TypeError(`the state hook set "table", which is reserved`);
      // A hook may hand back all that it was given; what is the same is no change, and cannot conflict.
      const changed = Object.entries(after).filter(
        ([name, value]) => !Object.hasOwn(before, name) || !sameValue(before[name], value),
      );
      return changed.length === 0 ? state : state.change(operator, Object.fromEntries(changed));
    }),
  );
}
