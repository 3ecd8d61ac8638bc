// What the user types on the page, as values. Nothing of it is run.
import { JsonParser } from "../files/json/json-parser.ts";
import { plainJson } from "../files/json/plain-json.ts";

export function valueOfJson(text: string): unknown {
  const parser = new JsonParser();
  try {
    parser.feed(text, true);
    const json = parser.value();
    if (parser.peek() !== "") throw parser.unexpected("the end");
    return plainJson(json);
  } catch (cause) {
    throw new Error(`That is not JSON, in which text needs its quotes: ${(cause as Error).message}`, {
      cause,
    });
  }
}

/** Numbers, booleans and JSON are read. The other types are spelled as text, and the run checks them all. */
export function valueOfField(type: string | undefined, text: string): unknown {
  if (type === "json") return valueOfJson(text);
  if (!/^(int|float|boolean)/.test(type ?? "")) return text;
  try {
    return valueOfJson(text);
  } catch {
    return text;
  }
}
