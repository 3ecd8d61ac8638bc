import { ColumnError } from "./column-error.ts";
import type { Value } from "./value.ts";

const LONG_DIGITS = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Reads a `json` cell. Unlike `JSON.parse` it rounds no integer: from 2^53 on it is a bigint, as in any column. */
export function parseJson(text: string): Value {
  let rounded: Value;
  try {
    rounded = JSON.parse(text) as Value;
  } catch {
    throw new ColumnError("a json cell is not valid JSON");
  }
  if (!LONG_DIGITS.test(text)) return rounded;
  const quoted = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
  return quoted.length === text.length ? rounded : withIntegers(rounded, JSON.parse(quoted) as Value);
}

/** The two differ only where a long integer was quoted. */
function withIntegers(rounded: Value, quoted: Value): Value {
  if (typeof rounded === "number" && typeof quoted === "string") return BigInt(quoted);
  if (typeof rounded !== "object" || rounded === null) return rounded;
  const [parts, others] = [rounded, quoted] as Record<string, Value>[];
  for (const key of Object.keys(rounded)) parts![key] = withIntegers(parts![key]!, others![key]!);
  return rounded;
}
