// The values that a workflow takes from its caller: how they are declared, and what a run makes of those given.
import * as v from "valibot";
import { variableNameProblems } from "../operators/properties.ts";
import { valueOfType, valueType } from "../operators/value-of-type.ts";
import type { Variables } from "../snippets/host.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { Graph } from "./graph.ts";
import { type Complain, readProperties, refuseUnknownKeys } from "./read-properties.ts";
import type { Parameter } from "./workflow.ts";

const quote = JSON.stringify;

export const parameterSchemas = {
  type: valueType,
  default: v.optional(v.pipe(v.unknown(), v.description("Without one, the parameter must be given"))),
  description: v.optional(v.string()),
};

export function readParameters(declared: unknown = {}, complain: Complain): Map<string, Parameter> {
  const parameters = new Map<string, Parameter>();
  if (!isRecord(declared)) complain(`"parameters" must be an object from name to { "type": ... }`);
  for (const [name, entry] of isRecord(declared) ? Object.entries(declared) : []) {
    const complainOfIt: Complain = (message) => complain(`parameter ${quote(name)}: ${message}`);
    for (const problem of variableNameProblems("parameters", name)) complain(problem);
    if (name === "row") complain(`"parameters": "row" is reserved for the row of a filter or a map`);
    // One at fault is declared all the same, so that what uses it is not refused too.
    parameters.set(name, { type: "json" });
    if (!isRecord(entry)) {
      complainOfIt(`it must be an object such as { "type": "float", "default": 0.1 }`);
      continue;
    }
    refuseUnknownKeys(entry, Object.keys(parameterSchemas), complainOfIt);
    const { properties, valid } = readProperties(parameterSchemas, entry, complainOfIt);
    if (!valid) continue;
    const parameter = properties as unknown as Parameter;
    parameters.set(name, parameter);
    if (parameter.default !== undefined)
      valueFor(parameter, parameter.default, (message) => complainOfIt(`"default": ${message}`));
  }
  return parameters;
}

/** The value of every parameter, in the order declared. `given` is the run's option. */
export function bindParameters(
  { parameters }: Pick<Graph, "parameters">,
  given: unknown = {},
): { values: Variables; problems: Problem[] } {
  const values = Object.create(null) as Record<string, unknown>;
  const problems: Problem[] = [];
  const complain: Complain = (message) => void problems.push({ message });
  if (!isRecord(given)) complain(`options: "parameters" must be an object from name to value`);
  const named = new Map(
    Object.entries(isRecord(given) ? given : {}).filter(([, value]) => value !== undefined),
  );
  for (const name of named.keys()) {
    if (parameters.has(name)) continue;
    const hint = suggest(name, parameters.keys()) || "; the workflow declares none";
    complain(`unknown parameter ${quote(name)}${hint}`);
  }
  for (const [name, parameter] of parameters) {
    const value = named.has(name) ? named.get(name) : parameter.default;
    const about = [parameter.type, parameter.description].filter(Boolean).join(": ");
    if (value === undefined) complain(`parameter ${quote(name)} is missing (${about})`);
    else
      values[name] = valueFor(parameter, value, (message) =>
        complain(`parameter ${quote(name)}: ${message}`),
      );
  }
  return { values, problems };
}

function valueFor(parameter: Parameter, given: unknown, complain: Complain): unknown {
  if (given === null && parameter.default === null) return null;
  try {
    const value = valueOfType(parameter.type, given);
    return parameter.type === "json" ? frozenCopy(value) : value;
  } catch (error) {
    return complain((error as Error).message);
  }
}

/** A change in place would reach the caller and later runs, but not other threads or a resumed run. */
function frozenCopy(json: unknown): unknown {
  if (Array.isArray(json)) return Object.freeze(json.map(frozenCopy));
  if (!isRecord(json)) return json;
  return Object.freeze(
    Object.fromEntries(Object.entries(json).map(([key, part]) => [key, frozenCopy(part)])),
  );
}
