import { isDeepStrictEqual } from "node:util";
import { versionChanges } from "../../run/version/version.ts";
import type { Fingerprint } from "../commits/commit.ts";

/** Each is a list of phrases for a message. */
export interface Differences {
  /** Why it is another workflow, if it is. */
  readonly other: readonly string[];
  /** The parameters that had other values. */
  readonly parameters: readonly string[];
  /** The operators that are the same but for their snippets or limits, and `setup`. */
  readonly edited: readonly string[];
  /** The parts of the run's version that differ. */
  readonly source: readonly string[];
}

const quote = JSON.stringify;

/** With `hasVersion` the caller has named the run's version, and vouches for its functions while that stays. */
export function differences(stored: Fingerprint, given: Fingerprint, hasVersion: boolean): Differences {
  const source = versionChanges(stored.version, given.version);
  const isVouchedFor = hasVersion && source.length === 0;
  const before = new Map(stored.operators.map((operator) => [operator.id, operator]));
  const other: string[] = [];
  const edited = stored.setup === given.setup ? [] : [`"setup"`];
  for (const { id, shape, editables, functions } of given.operators) {
    const old = before.get(id);
    before.delete(id);
    if (old?.shape !== shape) other.push(`${quote(id)} ${old ? "differs" : "is new"}`);
    else if (old.editables !== editables || (old.functions !== functions && !isVouchedFor))
      edited.push(quote(id));
  }
  for (const id of before.keys()) other.push(`${quote(id)} is gone`);
  if (other.length === 0 && !isDeepStrictEqual(stored.outputs, given.outputs))
    other.push("the outputs differ");
  // One that is new can reach committed work only through an edit.
  const now = new Map(given.parameters);
  const parameters = stored.parameters.flatMap(([name, value]) =>
    (now.get(name) ?? value) === value ? [] : quote(name),
  );
  return { other, parameters, edited, source };
}
