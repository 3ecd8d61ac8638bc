import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { PropertySchemas } from "../validation/schemas.ts";
import { suggest } from "../validation/nearest.ts";

/** Gives undefined, so that giving up on a part can be one line. */
export type Complain = (message: string) => undefined;

const quote = JSON.stringify;

/** Each property of `entry` as its schema gives it. One at fault is undefined, and the whole is then not valid. */
export function readProperties(
  schemas: PropertySchemas,
  entry: Readonly<Record<string, unknown>>,
  complain: Complain,
): { properties: Record<string, unknown>; valid: boolean } {
  let valid = true;
  const properties = Object.fromEntries(
    Object.entries(schemas).map(([name, schema]) => {
      const value = Object.hasOwn(entry, name) ? entry[name] : undefined;
      const result = schema["~standard"].validate(value);
      if (result instanceof Promise) throw new TypeError(`the schema of ${quote(name)} must be synchronous`);
      if (!result.issues) return [name, result.value];
      valid = false;
      if (value === undefined) complain(`${quote(name)} is missing`);
      else for (const issue of result.issues) complain(describeIssue(name, issue));
      return [name, undefined];
    }),
  );
  return { properties, valid };
}

function describeIssue(name: string, { message, path = [] }: StandardSchemaV1.Issue): string {
  const keys = path.map((segment) => String(typeof segment === "object" ? segment.key : segment));
  const cause = message.replace(/^Invalid \w+: /, "").replace(/^Expected/, "expected");
  return `${quote([name, ...keys].join("."))}: ${cause}`;
}

export function refuseUnknownKeys(
  object: object,
  known: readonly string[],
  complain: Complain,
  hint?: (key: string) => string | undefined,
): void {
  for (const key of Object.keys(object)) {
    if (!known.includes(key)) complain(`unknown key ${quote(key)}${hint?.(key) ?? suggest(key, known)}`);
  }
}
