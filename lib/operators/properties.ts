// Validators that several operators' properties share.
import * as v from "valibot";
import type { SnippetFunction } from "../snippets/host.ts";
import { limits } from "../workflow/limits.ts";

export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const positive = v.pipe(v.number(), v.safeInteger(), v.minValue(1));
export const columnName = v.string();

export const snippetSource = v.pipe(
  v.custom<string | SnippetFunction>(
    (source) => typeof source === "string" || typeof source === "function",
    (issue) => `Expected code, as text or a function, but received ${issue.received}`,
  ),
  v.metadata({ type: "string" }),
);

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Names to values. Valibot's own `record` drops `__proto__` and `constructor`, which are ordinary names here. */
export function named<T>(entry: v.GenericSchema<T>): v.GenericSchema<Readonly<Record<string, T>>> {
  return v.pipe(
    v.custom<Readonly<Record<string, T>>>(
      isRecord,
      (issue) => `Expected an object but received ${issue.received}`,
    ),
    v.rawCheck(({ dataset, addIssue }) => {
      if (!dataset.typed) return;
      for (const [name, value] of Object.entries(dataset.value)) {
        const [issue] = v.safeParse(entry, value).issues ?? [];
        if (issue) addIssue({ message: `${JSON.stringify(name)}: ${issue.message}` });
      }
    }),
    v.metadata({ type: "object", additionalProperties: entry }),
  );
}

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
