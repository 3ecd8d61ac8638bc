import { compareDecimals } from "../same-value.ts";
import { Decimal, nanosecondsOf, type Value } from "../value.ts";

/** The order of two cells of one column. Text goes by code point, NaN is above every number, and null above all. */
export function compareValues(a: Value, b: Value): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === "string") return compareTexts(a, b as string);
  if (a instanceof Decimal || b instanceof Decimal) return compareDecimals(asDecimal(a), asDecimal(b));
  if (typeof a !== "object")
    return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  if (a instanceof Date)
    return a.getTime() - (b as Date).getTime() || Number(nanosecondsOf(a) - nanosecondsOf(b as Date));
  const [partsA, partsB] = [a, b].map((value) => Object.values(value) as Value[]) as [Value[], Value[]];
  for (let i = 0; i < partsA.length && i < partsB.length; i++) {
    const order = compareValues(partsA[i]!, partsB[i]!);
    if (order !== 0) return order;
  }
  return partsA.length - partsB.length;
}

export function asDecimal(value: Value): Decimal {
  return value instanceof Decimal ? value : new Decimal(BigInt(value as number | bigint), 0);
}

/** JavaScript's `<` goes by UTF-16 unit, which puts emoji before U+E000 to U+FFFF, unlike Python and SQL. */
function compareTexts(a: string, b: string): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    if (a.charCodeAt(i) !== b.charCodeAt(i)) return a.codePointAt(i)! - b.codePointAt(i)!;
  }
  return a.length - b.length;
}
