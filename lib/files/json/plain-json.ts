import { type Json, JsonNumber } from "./json-parser.ts";

/** Parsed JSON as JavaScript's own values. An integer that a number would round is a bigint. */
export function plainJson(json: Json): unknown {
  if (json instanceof JsonNumber) {
    const number = Number(json.text);
    return Number.isSafeInteger(number) || !/^-?\d+$/.test(json.text) ? number : BigInt(json.text);
  }
  if (Array.isArray(json)) return json.map(plainJson);
  // Unlike an assignment, `fromEntries` makes `__proto__` an ordinary key.
  return json instanceof Map
    ? Object.fromEntries(Array.from(json, ([key, value]) => [key, plainJson(value)]))
    : json;
}
