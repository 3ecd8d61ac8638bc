import { Table } from "apache-arrow";
import { contentsOf } from "./to-json.ts";
import { Day, Decimal, nanosecondsOf, Timestamp } from "./value.ts";
import { className } from "./value-kind.ts";

/** Deep equality of values, tables, sets and maps. NaN equals NaN, and 1 equals 1n. */
export function sameValue(a: unknown, b: unknown): boolean {
  return same(a, b, []);
}

type Pairs = (readonly [object, object])[];

function same(a: unknown, b: unknown, around: Pairs): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (typeof a === "bigint" && typeof b === "number") return Number.isInteger(b) && a === BigInt(b);
  if (typeof a === "number" && typeof b === "bigint") return same(b, a, around);
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null)
    return (a ?? null) === (b ?? null);
  if (a instanceof Date || b instanceof Date) return a instanceof Date && b instanceof Date && sameDate(a, b);
  if (a instanceof Decimal || b instanceof Decimal)
    return a instanceof Decimal && b instanceof Decimal && compareDecimals(a, b) === 0;
  if (Table.isTable(a) !== Table.isTable(b)) return false;
  // A pair met again inside itself is equal unless something else differs.
  if (around.some(([outerA, outerB]) => outerA === a && outerB === b)) return true;
  around.push([a, b]);
  const result = sameParts(contentsOf(a), contentsOf(b), (partA, partB) => same(partA, partB, around));
  around.pop();
  return result;
}

function sameDate(a: Date, b: Date): boolean {
  if (!Object.is(a.getTime(), b.getTime()) || a instanceof Day !== b instanceof Day) return false;
  return Number.isNaN(a.getTime()) || (nanosecondsOf(a) === nanosecondsOf(b) && isNaive(a) === isNaive(b));
}

export function isNaive(date: Date): boolean {
  return date instanceof Timestamp && date.zone === null;
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  const scale = Math.max(a.scale, b.scale);
  const difference =
    a.unscaled * 10n ** BigInt(scale - a.scale) - b.unscaled * 10n ** BigInt(scale - b.scale);
  return Math.sign(Number(difference));
}

type Equality = (a: unknown, b: unknown) => boolean;

function sameParts(a: object, b: object, equal: Equality): boolean {
  const name = className(a);
  if (name !== className(b)) return false;
  if (Array.isArray(a) || (ArrayBuffer.isView(a) && "length" in a)) {
    const [itemsA, itemsB] = [a as unknown[], b as unknown[]];
    if (itemsA.length !== itemsB.length) return false;
    for (let i = 0; i < itemsA.length; i++) if (!equal(itemsA[i], itemsB[i])) return false;
    return true;
  }
  if (a instanceof Map || a instanceof Set)
    return sameEntries(new Map(a.entries()), new Map((b as typeof a).entries()), equal);
  if (name !== "Object") return false;
  const [recordA, recordB] = [a as Record<string, unknown>, b as Record<string, unknown>];
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && equal(recordA[key], recordB[key]))
  );
}

/** Uses up `b`, so that no entry of it matches twice. */
function sameEntries(a: Map<unknown, unknown>, b: Map<unknown, unknown>, equal: Equality): boolean {
  if (a.size !== b.size) return false;
  for (const [key, value] of a) {
    if (b.has(key) && equal(value, b.get(key))) b.delete(key);
    else {
      const match = [...b].find(([otherKey, other]) => equal(key, otherKey) && equal(value, other));
      if (!match) return false;
      b.delete(match[0]);
    }
  }
  return true;
}
