// Where { "variable": NAME } may stand for a value among a built-in operator's properties.
import * as v from "valibot";
import { isRecord } from "../validation/is-record.ts";
import { either, named } from "../validation/schemas.ts";
import type { Reference } from "./workflow.ts";
import { ask } from "../operators/ask.ts";
import { builtIn } from "../operators/built-in.ts";
import type { Definition } from "../operators/define-operator.ts";

/** They are code, or they settle the plan and the names of things before anything runs. */
export const fixedKeys: ReadonlySet<string> = new Set([
  "code",
  "query",
  "workers",
  "concurrency",
  "collect",
  "onError",
  "onMaxIterations",
  "resultAs",
  "iterationColumn",
  "schema",
  "row",
]);

/** An answer is checked against its columns before the run, when no variable is at hand. */
export function takesVariables(definition: Definition): boolean {
  return builtIn.includes(definition) && definition !== ask;
}

export const reference = v.strictObject({
  variable: v.pipe(
    v.string(),
    v.description("A parameter or a loop's variable, or a field of one: key.city"),
  ),
});

export function isReference(value: unknown): value is Reference {
  return isRecord(value) && typeof value["variable"] === "string" && Object.keys(value).length === 1;
}

/** The parts of Valibot's schemas that hold other schemas. */
interface Parts extends v.GenericSchema {
  readonly pipe?: readonly [Parts, ...(v.GenericPipeAction & { metadata?: Record<string, unknown> })[]];
  readonly wrapped?: Parts;
  readonly item?: Parts;
  readonly items?: readonly Parts[];
  readonly options?: readonly Parts[];
  readonly entries?: Readonly<Record<string, Parts>>;
}

const SCALARS = new Set(["string", "number", "boolean", "picklist"]);

/** The same schema, but each scalar in it may be a reference. A snippet's schema is custom, and so stays. */
export function admitVariables(key: string, schema: v.GenericSchema): v.GenericSchema {
  return fixedKeys.has(key) ? schema : admit(schema);
}

function admit(schema: Parts): v.GenericSchema {
  const { pipe, wrapped, item, items, options, entries } = schema;
  if (SCALARS.has(schema.type)) {
    const description = v.getDescription(schema);
    const admitting = either([schema, reference], (given) => Number(isReference(given)));
    return description ? v.pipe(admitting, v.description(description)) : admitting;
  }
  if (pipe) {
    const [first, ...actions] = pipe;
    const entry = actions.find(({ metadata }) => metadata?.["additionalProperties"])?.metadata;
    if (entry) return named(admit(entry["additionalProperties"] as Parts));
    return v.pipe(admit(first), ...(actions as [v.GenericPipeAction]));
  }
  const admitted = {
    ...schema,
    ...(wrapped && { wrapped: admit(wrapped) }),
    ...(item && { item: admit(item) }),
    ...(items && { items: items.map(admit) }),
    ...(options && { options: options.map(admit) }),
    ...(entries && {
      entries: Object.fromEntries(
        Object.entries(entries).map(([key, part]) => [key, admitVariables(key, part)]),
      ),
    }),
  };
  // The copy's Standard Schema interface would still validate by the original. A pipe has one of its own.
  return v.pipe(admitted);
}
