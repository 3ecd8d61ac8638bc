import { createHash } from "node:crypto";
import { inspect } from "node:util";
import { toJson } from "../../tables/to-json.ts";

/** What stands for a function, given its text. */
export type Spell = (text: string) => string;

export function digest(value: unknown, spell: Spell = (text) => text): string {
  return createHash("sha256")
    .update(JSON.stringify(describe(value, spell, new Set())))
    .digest("hex")
    .slice(0, 16);
}

/** As JSON that tells 1n from "1". A custom operator's properties may hold anything, even themselves. */
function describe(value: unknown, spell: Spell, within: Set<unknown>): unknown {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value !== "object")
    return [typeof value, typeof value === "function" ? spell(value.toString()) : inspect(value)];
  if (within.has(value)) return ["cycle"];
  const prototype: unknown = Object.getPrototypeOf(value);
  const isPlain = prototype === null || prototype === Object.prototype;
  const isCollection = Array.isArray(value) || value instanceof Set || value instanceof Map;
  if (!isPlain && !isCollection) {
    // Other instances, such as a connection, hold what differs from run to run.
    const isData = ArrayBuffer.isView(value) || "toJSON" in value || "schema" in value;
    return ["instance", isData ? toJson(value) : value instanceof RegExp ? String(value) : null];
  }
  within.add(value);
  const parts = (isCollection ? [...value] : Object.entries(value)).map((part) =>
    describe(part, spell, within),
  );
  within.delete(value);
  return [isPlain ? "object" : "list", parts];
}
