// What stands in the `content` column: an iteration in a `state:` table, a loop's variables in an `input-state:` one.
import { restoreVariables, saveVariables } from "../../snippets/javascript/saved-variables.ts";
import { changedValues } from "../../run/loops/changes.ts";
import { type Entry, Iteration } from "../../run/loops/iteration.ts";
import type { Language } from "../../snippets/host.ts";
import type { SavedIteration } from "../commits/commit.ts";

export function saveIteration({ iteration, skipped, changes }: Iteration): SavedIteration {
  const place = skipped > 0 ? { iteration, skipped } : { iteration };
  if (changes.size === 0) return place;
  const by = [...changes].map(([name, change]): [string, string[]] => [name, [...change.by]]);
  return { ...place, changes: { values: saveVariables(changedValues(changes)), by } };
}

export function restoreIteration(entry: Entry, { iteration, skipped, changes }: SavedIteration): Iteration {
  if (!changes) return new Iteration(entry, iteration, undefined, skipped);
  const values = restoreVariables(changes.values);
  return new Iteration(
    entry,
    iteration,
    new Map(changes.by.map(([name, by]) => [name, { value: values[name], by }])),
    skipped,
  );
}

export interface SavedVariables {
  readonly language: Language;
  /** As that language's namespace saves them. */
  readonly variables: string;
}

// The variables are set in as text, and cut out again: parsing them here would turn Python's 1.0 into 1.
export function contentOf({ language, variables }: SavedVariables): string {
  return `${headOf(language)}${variables}}`;
}

export function variablesIn(content: string): SavedVariables {
  const language = content.startsWith(headOf("python")) ? "python" : "javascript";
  return { language, variables: content.slice(headOf(language).length, -1) };
}

function headOf(language: Language): string {
  return `{"language":"${language}","variables":`;
}
