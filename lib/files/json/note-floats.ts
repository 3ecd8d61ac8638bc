// JavaScript has one kind of number, so a workflow file's 1.0 would become the integer 1 on being read.
import { type Json, JsonNumber } from "./json-parser.ts";

/** Gives each `values` operator its `floats`: the places whose numbers are all whole, and one written as a float. */
export function noteFloats(workflow: Json): Json {
  const operators = workflow instanceof Map && workflow.get("operators");
  for (const operator of operators instanceof Map ? operators.values() : []) {
    if (!(operator instanceof Map) || operator.get("type") !== "values") continue;
    const isLost = new Map<string, boolean>();
    survey(operator.get("rows") ?? null, [], isLost);
    const floats = [...isLost].filter(([, lost]) => lost).map(([path]) => JSON.parse(path) as string[]);
    const written = operator.get("floats") ?? [];
    if (floats.length > 0 && Array.isArray(written)) operator.set("floats", [...written, ...floats]);
  }
  return workflow;
}

/** A fraction makes its place a float anyway. */
function survey(json: Json, path: readonly string[], isLost: Map<string, boolean>): void {
  if (Array.isArray(json)) for (const item of json) survey(item, path, isLost);
  else if (json instanceof Map) for (const [key, field] of json) survey(field, [...path, key], isLost);
  else if (json instanceof JsonNumber && !/^-?\d+$/.test(json.text)) {
    const place = JSON.stringify(path);
    isLost.set(place, isLost.get(place) !== false && Number.isSafeInteger(Number(json.text)));
  }
}
