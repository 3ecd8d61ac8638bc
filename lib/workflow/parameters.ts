// The values that a workflow takes from its caller: how they are declared, and what a run makes of those given.
import * as v from "valibot";
import { variableNameProblems } from "../operators/properties.ts";
import { valueOfType, valueType } from "../operators/value-of-type.ts";
import type { Variables } from "../snippets/host.ts";
import { parseNumber } from "../tables/casting/parse-number.ts";
import { secretsIn } from "../validation/blank.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { Graph } from "./graph.ts";
import { type Complain, readProperties, refuseUnknownKeys } from "./read-properties.ts";
import type { Parameter } from "./workflow.ts";

const quote = JSON.stringify;
const jsonText = v.fallback(v.pipe(v.string(), v.parseJson()), undefined);

export const parameterSchemas = {
  type: valueType,
  default: v.optional(v.pipe(v.unknown(), v.description("Without one, the parameter must be given"))),
  description: v.optional(v.string()),
  secret: v.optional(v.pipe(v.boolean(), v.description("Never stored, compared, traced or printed"))),
  env: v.optional(
    v.pipe(v.string(), v.nonEmpty(), v.description("The environment variable that gives its value")),
  ),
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
    if (parameter.secret && (parameter.default ?? null) !== null)
      complainOfIt(`a secret's "default" can only be null, since a workflow is stored and traced; use "env"`);
    else if (parameter.default !== undefined)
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
    const { type, description, env } = parameter;
    const complainOfIt: Complain = (message) => complain(`parameter ${quote(name)}${message}`);
    // An empty variable is how a shell or a CI service hands on one that is not set.
    const text = env !== undefined && !named.has(name) && typeof process === "object" && process.env[env];
    const value = text ? parameterIn(text, type) : named.has(name) ? named.get(name) : parameter.default;
    const about = [type, description].filter(Boolean).join(": ");
    const from = text ? `, from ${env}` : "";
    if (value !== undefined)
      values[name] = valueFor(parameter, value, (message) => complainOfIt(`${from}: ${message}`));
    else if (text) complainOfIt(`${from}: it is not JSON`);
    else complainOfIt(` is missing (${about})${env ? `; set the environment variable ${env}` : ""}`);
  }
  return { values, problems };
}

/** Those that may be stored, compared, traced and printed. */
export function withoutSecrets({ parameters }: Pick<Graph, "parameters">, values: Variables): Variables {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !parameters.get(name)?.secret));
}

/** The texts by which the others would show. */
export function secretsOf({ parameters }: Pick<Graph, "parameters">, values: Variables): string[] {
  return secretsIn([...parameters].map(([name, { secret }]) => secret && values[name]));
}

/** Text that does not read as the type stays text, to be refused later. For `json` it gives undefined. */
export function parameterIn(text: string, type: string | undefined): unknown {
  if (type === "text") return text;
  if (type === "json") return v.parse(jsonText, text);
  if (text === "null") return null;
  if (type === "boolean") return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : text;
  if (type?.startsWith("int")) return /^[+-]?\d+$/.test(text) ? BigInt(text) : text;
  return type === "float" ? (parseNumber(text) ?? text) : text;
}

function valueFor(parameter: Parameter, given: unknown, complain: Complain): unknown {
  if (given === null && parameter.default === null) return null;
  try {
    const value = valueOfType(parameter.type, given);
    return parameter.type === "json" ? frozenCopy(value) : value;
  } catch (error) {
    const { message } = error as Error;
    return complain(parameter.secret ? message.replace(/ but received .*/s, "") : message);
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
