import { refuse, type FlowNode } from "./flow-node.ts";

export const node = Symbol("node");
export declare const types: unique symbol;

/** A flow, as what reads it sees it: the type of its rows, and the loop variables that are in reach. */
export interface Input<R = unknown, V = unknown> {
  readonly [node]: FlowNode;
  readonly [types]?: { readonly row: R; readonly variables: V };
}

export type RowOf<I> = I extends Input<infer R> ? R : never;

/** What joins several flows lies in the loops of them all. */
export type VariablesOf<I> = (I extends Input<unknown, infer V> ? (all: V) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

export function nodeOf(input: Input, place: string): FlowNode {
  return (input as Partial<Input> | undefined)?.[node] ?? refuse(`${place} must be a flow`);
}

export function nodesOf(inputs: Readonly<Record<string, Input>>, place: string): Map<string, FlowNode> {
  return new Map(
    Object.entries(inputs).map(([name, input]) => [
      name,
      nodeOf(input, `${JSON.stringify(name)} in ${place}`),
    ]),
  );
}
