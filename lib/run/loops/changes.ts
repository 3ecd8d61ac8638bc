// What state hooks have done to a loop's variables in one iteration. Each change knows those it replaced, so
// that a later value wins where branches meet, and only independent values can conflict.
import type { Variables } from "../../snippets/host.ts";
import { sameValue } from "../../tables/same-value.ts";
import { fatal } from "../../../actors/fatal.ts";

export interface Change {
  readonly value: unknown;
  /** The operators whose changes to this variable it holds or replaced, its own last. */
  readonly by: readonly string[];
}

export type Changes = ReadonlyMap<string, Change>;

export const noChanges: Changes = new Map();

export function addChanges(changes: Changes, operator: string, values: Variables): Changes {
  const added = Object.entries(values).map(
    ([name, value]) => [name, { value, by: [...(changes.get(name)?.by ?? []), operator] }] as const,
  );
  return new Map([...changes, ...added]);
}

export function combineChanges(left: Changes, right: Changes): Changes {
  const combined = new Map(left);
  for (const [name, theirs] of right) {
    const ours = left.get(name);
    if (!ours || includes(theirs, ours)) combined.set(name, theirs);
    else if (includes(ours, theirs)) continue;
    else if (sameValue(ours.value, theirs.value)) {
      combined.set(name, { value: ours.value, by: [...new Set([...ours.by, ...theirs.by])] });
    } else {
      const [one, other, variable] = [ours.by.at(-1), theirs.by.at(-1), name].map((text) =>
        JSON.stringify(text),
      );
      // A fault of the workflow, which no other attempt or iteration would be rid of.
      throw fatal(new Error(`${one} and ${other} gave the variable ${variable} two different new values`));
    }
  }
  return combined;
}

export function changedValues(changes: Changes): Variables {
  return Object.fromEntries([...changes].map(([name, { value }]) => [name, value]));
}

function includes(later: Change, earlier: Change): boolean {
  return earlier.by.every((operator) => later.by.includes(operator));
}
