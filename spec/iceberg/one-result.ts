import { deepStrictEqual } from "node:assert";
import type { Ending } from "./crash-points.ts";

/** Only lanes may be refused, for a variable or a file that they share. */
const REFUSALS = /changed the variable "shared" of "outer" in place|"[^"]+\.csv" is read in iteration \d+ of/;

/** True if it is the expected result, false if it is a refusal. Anything else throws. */
export function isSameOrRefused(ending: Ending, expected: Ending, place: string): boolean {
  if ("error" in expected) throw new Error(`${place}: the plain run fails`, { cause: expected.error });
  if ("error" in ending) {
    if (REFUSALS.test(ending.error.message)) return false;
    throw new Error(`${place}: ${ending.error.message}`, { cause: ending.error });
  }
  try {
    deepStrictEqual(ending, expected);
  } catch (cause) {
    throw new Error(`${place}: ${cause.message}`, { cause });
  }
  return true;
}
