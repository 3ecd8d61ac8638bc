// Validators for an export's fields. Texera's forms leave stale keys, nulls and empty text behind.
import * as v from "valibot";

type Field<Output> = v.GenericSchema<unknown, Output>;

/** A field that may be missing, null or empty text. The fallback is read as if it had been written. */
export function blankOr<Input, Output>(schema: v.GenericSchema<Input, Output>): Field<Output | undefined>;
export function blankOr<Input, Output>(
  schema: v.GenericSchema<Input, Output>,
  fallback: Input,
): Field<Output>;
export function blankOr(schema: v.GenericSchema, fallback?: unknown): Field<unknown> {
  return v.pipe(
    v.optional(v.unknown(), null),
    v.transform((value) => (value === "" || value === null ? fallback : value)),
    v.optional(schema),
  );
}

export function listOf<Input, Output>(item: v.GenericSchema<Input, Output>): Field<readonly Output[]> {
  return blankOr(v.array(item), []);
}

/** One of an object's keys, in any case. It reads as that key's value. */
export function oneOf<const T>(choices: Readonly<Record<string, T>>): v.GenericSchema<string, T> {
  return v.pipe(
    v.string(),
    v.toLowerCase(),
    v.picklist(Object.keys(choices)),
    v.transform((key) => choices[key]!),
  );
}

export const name = v.pipe(v.string(), v.nonEmpty("Expected a name but received empty text"));

/** Texera's server also takes a number in quotes. */
export const integer = v.pipe(
  v.unknown(),
  v.transform((value) => (typeof value === "string" && /^-?\d+$/.test(value) ? Number(value) : value)),
  v.number(),
  v.safeInteger(),
);

export const count = v.pipe(integer, v.minValue(0));

/** The name, if the value is exactly `$name`. */
export function variableIn(value: unknown): string | undefined {
  return typeof value === "string" ? /^\$([a-z_]\w*)$/i.exec(value)?.[1] : undefined;
}

/** Lets `$name` through, as a field of text does by itself. */
export function orVariable<Output>(schema: Field<Output>): Field<Output | string> {
  return v.lazy((value) => (variableIn(value) ? v.string() : schema)) as Field<Output | string>;
}

export const TYPES = {
  string: "text",
  integer: "int32",
  long: "int64",
  double: "float",
  boolean: "boolean",
  timestamp: "timestamp",
  binary: "binary",
} as const;

/** A fault in an export. Its message leaves out the operator. */
export class ExportError extends Error {}

export function readFields<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  const faults = result.issues.slice(0, 5).map((issue) => {
    const place = JSON.stringify(v.getDotPath(issue) ?? "");
    if (issue.input === undefined || issue.input === null) return `${place} is missing`;
    if (variableIn(issue.input)) return `${place} cannot be a variable, as in ${issue.received}`;
    return `${place}: ${issue.message.replace(/^Invalid \w+: /, "").replace(/^Expected/, "expected")}`;
  });
  throw new ExportError(faults.join("; "));
}
