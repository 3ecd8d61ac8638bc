// JavaScript has one kind of number, so a workflow file's 1.0 would become the integer 1 on being read.
import { ColumnError } from "../../tables/column-error.ts";
import { mixedColumnOf } from "../../tables/column-of.ts";
import { isJson } from "../../tables/column-types.ts";
import type { JsonPath } from "../../tables/json-text.ts";
import { type Json, JsonNumber } from "./json-parser.ts";
import { plainJson } from "./plain-json.ts";

/** A number that is written as a float. Its path begins with the row and the column. */
interface Float {
  readonly path: JsonPath;
  readonly isWhole: boolean;
}

const fieldOf = (json: Json | undefined, key: string): Json =>
  json instanceof Map ? (json.get(key) ?? null) : null;

/** Gives each `values` operator its `floats`. */
export function noteFloats(workflow: Json): Json {
  const operators = fieldOf(workflow, "operators");
  for (const operator of operators instanceof Map ? operators.values() : []) {
    if (!(operator instanceof Map) || operator.get("type") !== "values") continue;
    const rows = operator.get("rows");
    const written = operator.get("floats") ?? [];
    if (!Array.isArray(rows) || !Array.isArray(written)) continue;
    const floats = lostFloats(rows, fieldOf(operator, "types")).map((path) =>
      path.map((step) => (typeof step === "string" ? step : new JsonNumber(String(step)))),
    );
    if (floats.length > 0) operator.set("floats", [...written, ...floats]);
  }
  return workflow;
}

/** In `json`, each whole float. Elsewhere a fraction makes its place a float anyway, so the places that have none. */
function lostFloats(rows: Json[], types: Json): JsonPath[] {
  const floats = [...floatsIn(rows, [])].filter(({ path }) => typeof path[1] === "string");
  const names = new Set(floats.flatMap(({ path, isWhole }) => (isWhole ? [path[1] as string] : [])));
  const json = [...names].filter((name) => fieldOf(types, name) === "json" || isMixed(rows, name));
  const isLost = new Map<string, boolean>();
  for (const { path, isWhole } of floats) {
    const place = JSON.stringify(
      json.includes(path[1] as string) ? path : path.filter((step) => typeof step === "string"),
    );
    isLost.set(place, isLost.get(place) !== false && isWhole);
  }
  return [...isLost].flatMap(([place, lost]) => (lost ? [JSON.parse(place) as JsonPath] : []));
}

function isMixed(rows: Json[], name: string): boolean {
  try {
    return isJson(mixedColumnOf(rows.map((row) => plainJson(fieldOf(row, name)))).type);
  } catch (error) {
    // The operator tells of it when it runs.
    if (error instanceof ColumnError) return false;
    throw error;
  }
}

function* floatsIn(json: Json, path: JsonPath): Generator<Float> {
  if (Array.isArray(json) || json instanceof Map)
    for (const [step, part] of json.entries()) yield* floatsIn(part, [...path, step]);
  else if (json instanceof JsonNumber && !/^-?\d+$/.test(json.text))
    yield { path, isWhole: Number.isSafeInteger(Number(json.text)) };
}
