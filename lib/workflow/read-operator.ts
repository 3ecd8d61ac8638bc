// Checks one entry of `operators` against its definition.
import type { Definition, PortKind } from "../operators/define-operator.ts";
import { variableNameProblems } from "../operators/properties.ts";
import { isRecord } from "../validation/is-record.ts";
import type { Language, Snippet } from "../snippets/host.ts";
import type { Input, Node } from "./graph.ts";
import { suggest } from "../validation/nearest.ts";
import { binding, referringSchemas } from "./bind-variables.ts";
import { builderCalls } from "./builder-calls.ts";
import { policySchemas, policySchemasOf, readPolicy } from "./policy.ts";
import { type Complain, readProperties, refuseUnknownKeys } from "./read-properties.ts";
import { takesVariables } from "./admit-variables.ts";

const quote = JSON.stringify;

export function portsOf(definition: Definition): Readonly<Record<string, PortKind>> {
  return definition.ports ?? { input: "one" };
}

export function readLanguage(value: unknown, fallback: Language, complain: Complain): Language {
  if (value === "python" || value === "javascript") return value;
  if (value !== undefined) complain(`"language" must be "python" or "javascript"`);
  return fallback;
}

/** Gives a node even when its properties are at fault, so that the graph can be checked too. */
export function readOperator(
  id: string,
  entry: unknown,
  definitions: ReadonlyMap<string, Definition>,
  defaultLanguage: Language,
  complain: Complain,
): Node | undefined {
  if (!isRecord(entry)) return complain(`it must be an object with a "type"`);
  const definition = findDefinition(entry["type"], definitions, complain);
  if (!definition) return undefined;

  const ports = portsOf(definition);
  const schemas = definition.properties ?? {};
  const known = [
    "type",
    ...Object.keys({ ...ports, ...schemas, ...policySchemasOf(definition) }),
    "language",
  ];
  refuseUnknownKeys(entry, known, complain, (key) => {
    const options = builderCalls.get(entry)?.keys;
    return misplacedHint(key, definition, definitions) ?? (options && suggest(key, options));
  });
  const language = readLanguage(entry["language"], defaultLanguage, complain);
  const inputs = Object.entries(ports).flatMap(([name, kind]) => readPort(name, kind, entry[name], complain));

  const policy = readPolicy(definition, entry, complain);
  const referring = takesVariables(definition) ? referringSchemas(schemas, entry) : {};
  const { properties, valid } = readProperties({ ...schemas, ...referring }, entry, complain);
  const keys = Object.keys(referring);
  const bound = valid && keys.length > 0 ? binding(definition, properties, keys) : undefined;

  const snippets = new Map<string, Snippet>();
  if (valid) {
    // Others' checks look at values, and so wait for `bind`.
    if (!bound || "role" in definition) definition.check?.(properties).forEach(complain);
    for (const declared of definition.snippets?.(properties) ?? []) {
      snippets.set(declared.name, {
        ...declared,
        operator: id,
        language: typeof declared.source === "function" ? "javascript" : language,
        ofLoop: "role" in definition,
      });
    }
  }
  return { id, written: entry, definition, properties, ...bound, policy, inputs, language, snippets };
}

function misplacedHint(
  key: string,
  definition: Definition,
  definitions: ReadonlyMap<string, Definition>,
): string | undefined {
  if (Object.hasOwn(policySchemas, key)) {
    return "role" in definition
      ? "; a loop has none, so give it to an operator in the loop's body"
      : "; the caller's rows can be read only once";
  }
  if (!("role" in definition)) return undefined;
  const other = definition.role === "loopStart" ? "loopEnd" : "loopStart";
  const belongs = Object.hasOwn(definitions.get(other)?.properties ?? {}, key);
  return belongs ? `; it belongs on the loop's ${other}` : undefined;
}

function findDefinition(
  type: unknown,
  definitions: ReadonlyMap<string, Definition>,
  complain: Complain,
): Definition | undefined {
  if (isDefinition(type)) return type;
  if (typeof type !== "string") return complain(`"type" is missing, or is not text`);
  return definitions.get(type) ?? complain(`unknown type ${quote(type)}${suggest(type, definitions.keys())}`);
}

export function isDefinition(type: unknown): type is Definition {
  return isRecord(type) && typeof type["type"] === "string" && typeof type["open"] === "function";
}

function readPort(name: string, kind: PortKind, value: unknown, complain: Complain): Input[] {
  const isId = (each: unknown): each is string => typeof each === "string";
  if (kind === "dependees") {
    const entries = isRecord(value) ? Object.entries(value) : [];
    const inputs = entries.flatMap(([table, from]) => (isId(from) ? [{ from, table }] : []));
    if (value !== undefined && (!isRecord(value) || inputs.length < entries.length)) {
      complain(`${quote(name)} must give an operator id for each name`);
    }
    for (const { table } of inputs)
      for (const problem of variableNameProblems(name, table)) complain(problem);
    return inputs;
  }
  if (isId(value)) return [kind === "dependee" ? { from: value, table: name } : { from: value }];
  if (kind === "list" && Array.isArray(value) && value.length > 0 && value.every(isId)) {
    return value.map((from) => ({ from }));
  }
  if (value === undefined && kind === "optional") return [];
  if (value === undefined) complain(`${quote(name)} is missing`);
  else if (kind === "list") complain(`${quote(name)} must be an operator id, or a list of at least one`);
  else {
    const hint = Array.isArray(value) ? "; to read several inputs, put a union before it" : "";
    complain(`${quote(name)} must be one operator id${hint}`);
  }
  return [];
}
