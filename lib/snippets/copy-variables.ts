import type { Variables } from "./host.ts";

/** A copy whose lists, dicts and sets can be changed freely. Tables and other objects are shared. */
export function copyVariables(variables: Variables): Variables {
  return copy({ ...variables }, new Map()) as Variables;
}

function copy(value: unknown, copies: Map<unknown, unknown>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  if (value instanceof Set) return new Set(value);
  if (value instanceof Map) {
    const map = new Map<unknown, unknown>();
    copies.set(value, map);
    for (const [key, item] of value) map.set(key, copy(item, copies));
    return map;
  }
  const prototype: unknown = Object.getPrototypeOf(value);
  if (!Array.isArray(value) && prototype !== Object.prototype && prototype !== null) return value;
  const made = (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
  copies.set(value, made);
  for (const key of Object.keys(made)) made[key] = copy(made[key], copies);
  return made;
}
