// A workflow once it has been read: every name resolved, every property valid.
import type { Definition } from "../operators/define-operator.ts";
import type { Language, Snippet, Variables } from "../snippets/host.ts";
import type { Policy } from "./policy.ts";
import type { Parameter } from "./workflow.ts";

export interface Input {
  readonly from: string;
  /** For a dependee port, the name of its table. */
  readonly table?: string;
}

export interface Node {
  readonly id: string;
  /** Its entry in the workflow. */
  readonly written: Readonly<Record<string, unknown>>;
  readonly definition: Definition;
  /** With `bind`, some still hold { variable } in place of a value. */
  readonly properties: Readonly<Record<string, unknown>>;
  /** The properties for these variables, validated, or it throws. The same object while their values stay. */
  readonly bind?: (variables: Variables) => Node["properties"];
  /** The variables that `bind` reads. */
  readonly variableNames?: readonly string[];
  readonly policy?: Policy | undefined;
  readonly inputs: readonly Input[];
  /** The language of its snippets that are text. */
  readonly language: Language;
  readonly snippets: ReadonlyMap<string, Snippet>;
}

export interface Graph {
  /** Each node after its inputs. */
  readonly nodes: ReadonlyMap<string, Node>;
  /** For each node, the Loop Start ids around it, outermost first. Both ends are inside their own loop. */
  readonly nests: ReadonlyMap<string, readonly string[]>;
  /** From Loop Start id to Loop End id. */
  readonly ends: ReadonlyMap<string, string>;
  readonly outputs: readonly string[];
  readonly parameters: ReadonlyMap<string, Parameter>;
  /** At most one for each language. */
  readonly setup: readonly Snippet[];
}

export function isLoopStart({ definition }: Node): boolean {
  return "role" in definition && definition.role === "loopStart";
}

export function isLoopEnd({ definition }: Node): boolean {
  return "role" in definition && definition.role === "loopEnd";
}

/** The loops around a node's output. A Loop End's output is outside its own loop. */
export function outputNest(nests: Graph["nests"], node: Node): readonly string[] {
  const nest = nests.get(node.id) ?? [];
  return isLoopEnd(node) ? nest.slice(0, -1) : nest;
}

/** For ids that validation has already vouched for. */
export function lookUp<K, V>(map: ReadonlyMap<K, V>, key: K): V {
  const value = map.get(key);
  if (value === undefined) throw new Error(`nothing is known of ${JSON.stringify(key)}`);
  return value;
}
