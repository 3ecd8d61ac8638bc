// Validators that several operators' properties share.
import * as v from "valibot";
import type { SnippetFunction } from "../snippets/host.ts";
import { limits } from "../validation/limits.ts";
import { positive } from "../validation/schemas.ts";

export const columnName = v.string();

export const snippetSource = v.pipe(
  v.custom<string | SnippetFunction>(
    (source) => typeof source === "string" || typeof source === "function",
    (issue) => `Expected code, as text or a function, but received ${issue.received}`,
  ),
  v.metadata({ type: "string" }),
);

/** For a property that gives a table a name for snippets to use. */
export function variableNameProblems(property: string, name: string): string[] {
  const place = `${JSON.stringify(property)}: ${JSON.stringify(name)}`;
  if (name === "table") return [`${place} is reserved for the input`];
  return /^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(name)
    ? []
    : [`${place} is not a name that a snippet can use`];
}

export const workers = v.optional(
  v.pipe(positive, v.maxValue(limits.concurrency), v.description("How many workers share the batches")),
);
