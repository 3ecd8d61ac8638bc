// Tells which of pandas' layouts a JSON file has, where its shape leaves little doubt.
import type { Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";
import type { Json } from "./json-parser.ts";
import { isObject, isRange, type Orient } from "./orients.ts";

/** What pandas makes of an index of integers or of times. */
const label = /^(-?\d+(\.\d+)?|\d{4}-\d\d-\d\dT.*)$/;

/** For a file that is one object. `records` makes it one row. */
export function detectOrient(object: Map<string, Json>, warn: Warn): Orient {
  if (isTable(object)) return "table";
  if (isSplit(object)) return "split";
  const keys = [...object.keys()];
  const values = [...object.values()];
  const [first] = values;
  if (isObject(first) && values.every((value) => hasSameKeys(value, first))) {
    const [inner, outer] = [[...first.keys()], keys].map((each) => each.every((key) => label.test(key)));
    if (inner && outer && first.size > 0)
      throw new Error(
        `its outer keys, such as ${excerpt(keys[0]!)}, may name columns or rows. Set "orient" to "columns", as pandas writes by default, or to "index".`,
      );
    if (inner || outer) return guessed(inner ? "columns" : "index", warn);
    warn(
      `it is one object, so it is one row. If its keys, such as ${excerpt(keys[0]!)}, name columns, set "orient" to "columns"; if rows, to "index".`,
    );
    return "records";
  }
  if (keys.length > 1 && isRange(keys)) return guessed("index", warn);
  const holder = keys.find((_, at) => Array.isArray(values[at]) && isObject(values[at][0]));
  if (holder !== undefined)
    warn(`it is one object, so it is one row. For the rows in it, set "field" to ${excerpt(holder)}.`);
  else if (
    Array.isArray(first) &&
    values.every((value) => Array.isArray(value) && value.length === first.length)
  )
    warn('it is one object, so it is one row. If its lists are columns, set "orient" to "columns".');
  return "records";
}

export function guessed(orient: Orient, warn: Warn): Orient {
  warn(
    `it is read as pandas writes it with orient="${orient}". Set "orient" to settle it; "records" takes it as it stands.`,
  );
  return orient;
}

function isTable(object: Map<string, Json>): boolean {
  const schema = object.get("schema");
  return (
    object.size === 2 &&
    isObject(schema) &&
    Array.isArray(schema.get("fields")) &&
    Array.isArray(object.get("data"))
  );
}

/** A DataFrame has `columns`, and a Series a `name`. */
function isSplit(object: Map<string, Json>): boolean {
  const [columns, data, index] = ["columns", "data", "index"].map((key) => object.get(key));
  if (!Array.isArray(data) || object.size !== (index === undefined ? 2 : 3)) return false;
  if (!Array.isArray(columns))
    return object.has("name") && Array.isArray(index) && index.length === data.length;
  return !columns.some(isObject) && data.every((row) => Array.isArray(row) && row.length === columns.length);
}

function hasSameKeys(value: Json, model: Map<string, Json>): boolean {
  if (!isObject(value) || value.size !== model.size) return false;
  for (const key of model.keys()) if (!value.has(key)) return false;
  return true;
}
