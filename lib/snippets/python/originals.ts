// A variable that a `udf` sets travels with the loop's state as a JavaScript value, which has no tuples and no
// 2.0. So each one remembers how Python saved it, and goes back as that.
import { Decimal } from "../../tables/value.ts";

const originals = new WeakMap<object, string>();

/** The value to put into the state. `isFloat` says that Python held a float. */
export function withOriginal(value: unknown, saved: string, isFloat: boolean): unknown {
  // A number could not be told from an integer. This one computes as a number does.
  const carrier = isFloat && Number.isInteger(value) ? new Decimal(BigInt(value as number) * 10n, 1) : value;
  if (typeof carrier === "object" && carrier !== null) originals.set(carrier, saved);
  return carrier;
}

export function originalOf(value: unknown): string | undefined {
  return typeof value === "object" && value !== null ? originals.get(value) : undefined;
}
