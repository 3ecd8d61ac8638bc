import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as v from "valibot";
import { isRecord } from "./is-record.ts";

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
