import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { PropertySchemas } from "../validation/schemas.ts";
import { portsOf } from "../workflow/read-operator.ts";
import { type Input, node, nodeOf, nodesOf } from "./input.ts";
import type { OperatorOptions } from "./operator-options.ts";
import { type Link, makeNode, refuse, type FlowNode } from "./flow-node.ts";

type Given<Schemas extends PropertySchemas> = {
  [Name in keyof Schemas]: StandardSchemaV1.InferInput<Schemas[Name]>;
};

type WithOptional<T> = Partial<T> & { [K in keyof T as undefined extends T[K] ? never : K]: T[K] };

type Port = Input | readonly Input[] | Readonly<Record<string, Input>>;

export interface CustomOptions extends OperatorOptions {
  /** Flows for the operator's other ports, by port. */
  readonly inputs?: Readonly<Record<string, Port>>;
}

/** The properties may be left out when none is required. */
export type CustomArguments<Schemas extends PropertySchemas> =
  object extends WithOptional<Given<Schemas>>
    ? [properties?: WithOptional<Given<Schemas>>, options?: CustomOptions]
    : [properties: WithOptional<Given<Schemas>>, options?: CustomOptions];

/** `first` goes to the operator's first port, and ahead of the others if that takes a list. */
export function customNode(
  definition: OperatorDefinition,
  first: FlowNode | undefined,
  properties: object = {},
  { inputs = {}, ...options }: CustomOptions = {},
): FlowNode {
  if (typeof definition?.open !== "function") refuse("a custom operator must come from defineOperator");
  const links = new Map(Object.entries(inputs).map(([port, given]) => [port, linkOf(port, given)]));
  if (first) {
    const type = JSON.stringify(definition.type);
    const [port, kind] = Object.entries(portsOf(definition))[0] ?? refuse(`${type} has no port to pipe into`);
    const others = links.get(port);
    if (others && kind !== "list") refuse(`the port ${JSON.stringify(port)} of ${type} is given two flows`);
    links.set(port, others ? [first, ...("serial" in others ? [others] : others.values())] : first);
  }
  return makeNode({ type: definition, ...properties }, Object.fromEntries(links), options);
}

function linkOf(port: string, given: Port): Link {
  const place = `the port ${JSON.stringify(port)}`;
  if (Array.isArray(given)) return given.map((input: Input) => nodeOf(input, `each input of ${place}`));
  return typeof given === "object" && !(node in given)
    ? nodesOf(given as Record<string, Input>, place)
    : nodeOf(given, place);
}
