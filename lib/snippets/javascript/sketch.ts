import { Table } from "apache-arrow";

const MOST_VALUES = 1000;

/** A text of a value's first parts, breadth first, and of the size of each that holds others. */
export function sketch(value: unknown): string {
  const queue = [value];
  const texts: string[] = [];
  for (const next of queue) {
    if (typeof next !== "object" || next === null || next instanceof Date) {
      texts.push(
        typeof next === "function" ? "" : String(next instanceof Date ? next.getTime() : next).slice(0, 100),
      );
      continue;
    }
    const [size, parts] = partsOf(next);
    texts.push(`[${size}`);
    for (const part of parts) {
      if (queue.length >= MOST_VALUES) break;
      queue.push(part);
    }
  }
  return texts.join();
}

function partsOf(value: object): [size: number, parts: Iterable<unknown>] {
  if (Array.isArray(value)) return [value.length, value];
  if (value instanceof Map || value instanceof Set) return [value.size, value.values()];
  if (ArrayBuffer.isView(value))
    return [value.byteLength, Symbol.iterator in value ? (value as Uint8Array) : []];
  if (value instanceof Table) return [0, []];
  const keys = Object.keys(value);
  // No getter of the user's is run.
  return [
    keys.length,
    keys.slice(0, MOST_VALUES).map((key): unknown => Object.getOwnPropertyDescriptor(value, key)?.value),
  ];
}
