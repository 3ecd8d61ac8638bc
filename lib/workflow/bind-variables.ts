// Properties that come from variables: found when the workflow is read, looked up and validated at each run.
import * as v from "valibot";
import type { Definition } from "../operators/define-operator.ts";
import type { Variables } from "../snippets/host.ts";
import { describeValue } from "../tables/value-kind.ts";
import { isRecord } from "../validation/is-record.ts";
import { suggest } from "../validation/nearest.ts";
import type { PropertySchemas } from "../validation/schemas.ts";
import type { Problem } from "../validation/workflow-error.ts";
import { admitVariables, isReference } from "./admit-variables.ts";
import { type Graph, isLoopStart, lookUp, type Node } from "./graph.ts";
import { readProperties } from "./read-properties.ts";

type Properties = Node["properties"];

const quote = JSON.stringify;

/**
 * The schemas, which admit references, of the properties that hold any. What is valid as it is written holds
 * none: to `select`, { "variable": "x" } names a column "variable".
 */
export function referringSchemas(schemas: PropertySchemas, entry: Properties): PropertySchemas {
  const referring = Object.entries(schemas as Record<string, v.GenericSchema>).filter(
    ([key, schema]) => key !== "rows" && referencesIn(entry[key]).length > 0 && !v.is(schema, entry[key]),
  );
  return Object.fromEntries(referring.map(([key, schema]) => [key, admitVariables(key, schema)]));
}

/** `keys` are those of `written` that hold references. */
export function binding(
  definition: Definition,
  written: Properties,
  keys: readonly string[],
): Required<Pick<Node, "bind" | "variableNames">> {
  const names = [...new Set(keys.flatMap((key) => referencesIn(written[key])))];
  const schemas = Object.fromEntries(keys.map((key) => [key, definition.properties![key]!]));
  let last: { values: unknown[]; properties: Properties } | undefined;

  function bind(variables: Variables): Properties {
    const values = names.map((name) => valueAt(name, variables));
    if (last?.values.every((value, index) => Object.is(value, values[index]))) return last.properties;
    const valueOf = (name: string): unknown => values[names.indexOf(name)];
    const fail = (message: string): never => {
      const given = names.map((name) => `${quote(name)} is ${describeValue(valueOf(name))}`);
      throw new Error(`${message}; the variable ${given.join(", and ")}`);
    };
    const filled = Object.fromEntries(keys.map((key) => [key, fill(key, written[key], valueOf)]));
    const properties = { ...written, ...readProperties(schemas, filled, fail).properties };
    definition.check?.(properties).forEach(fail);
    last = { values, properties };
    return properties;
  }
  return { bind, variableNames: [...new Set(names.map((name) => name.split(".")[0]!))] };
}

/** Outside every loop, the parameters are the only variables. */
export function unknownVariableProblems(graph: Pick<Graph, "nodes" | "nests" | "parameters">): Problem[] {
  return [...graph.nodes.values()].flatMap((node) => {
    if (lookUp(graph.nests, node.id).length > Number(isLoopStart(node))) return [];
    const unknown = (node.variableNames ?? []).filter((name) => !graph.parameters.has(name));
    return unknown.map((name) => ({
      operator: node.id,
      message:
        `the variable ${quote(name)} is no parameter, and no loop is around the operator` +
        suggest(name, graph.parameters.keys()),
    }));
  });
}

/** No schema admits a reference deeper than this, and the limit ends a value that holds itself. */
const MOST_DEPTH = 6;

function referencesIn(value: unknown, depth = 0): string[] {
  if (isReference(value)) return [value.variable];
  if (typeof value !== "object" || value === null || depth === MOST_DEPTH) return [];
  return Object.values(value).flatMap((part) => referencesIn(part, depth + 1));
}

function fill(key: string | undefined, written: unknown, valueOf: (name: string) => unknown): unknown {
  const fillPart = (part: unknown): unknown => fill(undefined, part, valueOf);
  if (Array.isArray(written)) return written.map(fillPart);
  if (!isRecord(written)) return written;
  if (!isReference(written))
    return Object.fromEntries(Object.entries(written).map(([name, part]) => [name, fillPart(part)]));
  const value = valueOf(written.variable);
  // A path that is given whole is no template: its braces are its own.
  const isPath = (key === "path" || key === "pattern") && typeof value === "string";
  return isPath ? value.replaceAll(/[{}]/g, "$&$&") : value;
}

function valueAt(name: string, variables: Variables): unknown {
  const value = name.split(".").reduce((owner: unknown, key) => {
    const fields = isRecord(owner) ? owner : {};
    if (Object.hasOwn(fields, key)) return fields[key];
    throw new Error(`there is no variable ${quote(name)}${suggest(key, Object.keys(fields))}`);
  }, variables);
  // A list or an object could be changed in place, and one that is taken for a snippet would be run.
  if (typeof value === "function" || Array.isArray(value) || (isRecord(value) && !("toJSON" in value)))
    throw new Error(
      `the variable ${quote(name)} is ${describeValue(value)}, but a property takes a single value`,
    );
  return value ?? null;
}
