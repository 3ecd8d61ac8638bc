import * as v from "valibot";
import { suggest } from "./nearest.ts";
import type { Problem } from "./workflow-error.ts";

/** What is wrong with an object of options, each of which may be left out. A schema's message follows its name. */
export function optionProblems(place: string, entries: v.ObjectEntries, options: object): Problem[] {
  return Object.entries(options).flatMap(([name, value]) => {
    const schema = Object.hasOwn(entries, name) ? entries[name] : undefined;
    const quoted = JSON.stringify(name);
    if (!schema) return { message: `${place}: unknown key ${quoted}${suggest(name, Object.keys(entries))}` };
    const [issue] = v.safeParse(v.optional(schema), value).issues ?? [];
    return issue ? { message: `${place}: ${quoted} ${issue.message}` } : [];
  });
}
