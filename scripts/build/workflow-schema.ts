// The JSON Schema of a workflow file, from the validators and ports that check a workflow before it runs.
import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { builtIn } from "../../lib/operators/built-in.ts";
import type { PortKind } from "../../lib/operators/define-operator.ts";
import type { Definition } from "../../lib/operators/define-operator.ts";
import { limits } from "../../lib/validation/limits.ts";
import { admitVariables, reference, takesVariables } from "../../lib/workflow/admit-variables.ts";
import { parameterSchemas } from "../../lib/workflow/parameters.ts";
import { policySchemas, policySchemasOf } from "../../lib/workflow/policy.ts";
import { portsOf } from "../../lib/workflow/read-operator.ts";

const id: JsonSchema = { type: "string" };
const language: JsonSchema = { enum: ["python", "javascript"], description: "The language of snippets" };

const ports: Record<PortKind, JsonSchema> = {
  one: { ...id, description: "The id of the operator to read" },
  optional: { ...id, description: "The id of an operator to follow, as inside a loop" },
  dependee: { ...id, description: "The id of an operator that finishes first, and is read whole" },
  list: {
    anyOf: [id, { type: "array", items: id, minItems: 1 }],
    description: "The id of the operator to read, or a list of them",
  },
  dependees: { type: "object", additionalProperties: id, description: "Side inputs: name to operator id" },
};

/** Schemas that many operators have, and that are written once under these names. */
const shared = new Map<v.GenericSchema, string>([
  [reference, "variable"],
  ...Object.entries(policySchemas).map(([name, schema]) => [schema, name] as const),
]);

/** With `if` and `then`, an editor reports what is wrong for the operator's own type, not for every type. */
export function workflowSchema(): JsonSchema {
  const types = builtIn.map(({ type }) => type);
  const operator: JsonSchema = {
    type: "object",
    required: ["type"],
    properties: { type: { enum: types } },
    allOf: types.map((type) => ({
      if: { required: ["type"], properties: { type: { const: type } } },
      // oxlint-disable-next-line no-thenable
      then: { $ref: `#/definitions/${type}` },
    })),
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "dalsegno workflow",
    type: "object",
    required: ["operators"],
    additionalProperties: false,
    properties: {
      $schema: { type: "string" },
      version: { const: 1 },
      language: { ...language, default: "python" },
      parameters: {
        type: "object",
        description: "Values that the caller gives, and that every snippet and path reads as variables",
        additionalProperties: convert(v.strictObject(parameterSchemas)),
      },
      setup: {
        description: "Code that runs first, once. Every snippet of its language sees its names",
        anyOf: [
          { type: "string" },
          convert(v.partial(v.strictObject({ python: v.string(), javascript: v.string() }))),
        ],
      },
      operators: {
        type: "object",
        description: "From id to operator",
        minProperties: 1,
        maxProperties: limits.operators,
        additionalProperties: operator,
      },
      outputs: {
        type: "array",
        items: id,
        description: "Operator ids. By default, those outside every loop that nothing reads",
      },
    },
    definitions: {
      ...Object.fromEntries(builtIn.map((definition) => [definition.type, operatorSchema(definition)])),
      ...Object.fromEntries([...shared].map(([schema, name]) => [name, convert(schema)])),
    },
  };
}

function operatorSchema(definition: Definition): JsonSchema {
  const inputs = Object.entries(portsOf(definition));
  const properties = Object.entries((definition.properties ?? {}) as Record<string, v.GenericSchema>);
  const isRequired = (schema: v.GenericSchema): boolean =>
    "issues" in schema["~standard"].validate(undefined);
  return {
    type: "object",
    description: definition.description,
    required: [
      ...inputs.filter(([, kind]) => kind !== "optional" && kind !== "dependees").map(([name]) => name),
      ...properties.filter(([, schema]) => isRequired(schema)).map(([name]) => name),
    ],
    additionalProperties: false,
    properties: {
      type: { const: definition.type, description: definition.description },
      ...Object.fromEntries(inputs.map(([name, kind]) => [name, ports[kind]])),
      ...Object.fromEntries(
        properties.map(([name, schema]) => [
          name,
          takesVariables(definition) ? convertProperty(name, schema) : convert(schema),
        ]),
      ),
      ...Object.fromEntries(
        Object.entries(policySchemasOf(definition)).map(([name, schema]) => [name, refer(schema)]),
      ),
      language,
    },
  };
}

function convertProperty(name: string, schema: v.GenericSchema): JsonSchema {
  const { description } = convert(schema);
  return { ...convert(admitVariables(name, schema)), description };
}

function refer(schema: v.GenericSchema): JsonSchema {
  return shared.has(schema) ? { $ref: `#/definitions/${shared.get(schema)}` } : convert(schema);
}

/** Throws on a validator that has no JSON Schema. A custom one says what it accepts in its metadata. */
function convert(schema: v.GenericSchema): JsonSchema {
  const { $schema: _, ...converted } = toJsonSchema(schema, {
    ignoreActions: ["check", "raw_check", "readonly"],
    overrideSchema: ({ valibotSchema, jsonSchema }) =>
      valibotSchema.type === "custom" ? jsonSchema : undefined,
    overrideAction({ valibotAction, jsonSchema }) {
      if (valibotAction.type !== "metadata") return undefined;
      const { metadata } = valibotAction as v.MetadataAction<
        unknown,
        { additionalProperties?: v.GenericSchema; anyOf?: v.GenericSchema[] }
      >;
      if (metadata.anyOf) return { anyOf: metadata.anyOf.map(refer) };
      const entry = metadata.additionalProperties;
      return entry && { ...jsonSchema, additionalProperties: convert(entry) };
    },
  });
  return converted;
}
