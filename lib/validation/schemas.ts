import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as v from "valibot";
import { isRecord } from "./is-record.ts";
import { suggest } from "./nearest.ts";

/** A validator for each property: Valibot, Zod or any other synchronous Standard Schema. */
export type PropertySchemas = Readonly<Record<string, StandardSchemaV1>>;

export type PropertiesOf<Schemas extends PropertySchemas> = {
  readonly [Name in keyof Schemas]: StandardSchemaV1.InferOutput<Schemas[Name]>;
};

export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const positive = v.pipe(v.number(), v.safeInteger(), v.minValue(1));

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

/** An object with these keys and no others, whose refusals name the key that is missing, or the one meant. */
export function keyed<Entries extends v.ObjectEntries>(
  entries: Entries,
  example: string,
): v.StrictObjectSchema<Entries, v.ErrorMessage<v.StrictObjectIssue>> {
  return v.strictObject(entries, ({ expected, input, received }) => {
    if (expected === "never") return `unknown key${suggest(String(input), Object.keys(entries))}`;
    return expected === "Object" ? `expected ${example} but received ${received}` : "it is missing";
  });
}

/** A union that is refused for what is wrong with the option that `pick` says was meant. */
export function either<const Options extends readonly v.GenericSchema[]>(
  options: Options,
  pick: (input: unknown) => number,
): v.GenericSchema<v.InferInput<Options[number]>> {
  return v.pipe(
    v.unknown(),
    v.rawCheck(({ dataset, addIssue }) => {
      const { issues = [] } = v.safeParse(options[pick(dataset.value)]!, dataset.value);
      for (const { message, path } of issues) addIssue({ message, path });
    }),
    v.metadata({ anyOf: options }),
  );
}
