// In a loop, a property that is exactly `$name` is that variable.
import { isRecord } from "../validation/is-record.ts";
import { ExportError, variableIn } from "./fields.ts";
import type { Step } from "./translation.ts";

/** The step with `{ variable }` for each `$name` that its translation has passed through. */
export function withVariables(step: Step): Step {
  return bind(step) as Step;
}

function bind(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(bind);
  if (isRecord(value)) {
    const key = Object.keys(value).find(variableIn);
    if (key) throw new ExportError(`it names a column ${key}, and that column's name cannot be a variable`);
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, bind(item)]));
  }
  const variable = variableIn(value);
  return variable ? { variable } : value;
}
