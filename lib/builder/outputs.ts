import type { RunResult } from "../run/run-result.ts";
import { type Input, type RowOf, nodesOf, type VariablesOf } from "./input.ts";
import { defineLazily, Runnable } from "./runnable.ts";
import type { FlowNode } from "./flow-node.ts";
import { type BuildOptions, type Built, toWorkflow } from "./to-workflow.ts";

export interface OutputsResult<Flows> extends RunResult {
  /** Each flow's rows, as plain objects. */
  readonly rows: { readonly [Name in keyof Flows]: RowOf<Flows[Name]>[] };
}

/** Several flows as one workflow, in which what they share runs once. A name becomes its operator's id. */
export function outputs<Flows extends Record<string, Input>>(
  flows: Flows,
): Runnable<OutputsResult<Flows>, VariablesOf<Flows[keyof Flows]>> {
  return new Outputs(nodesOf(flows, "the outputs"));
}

class Outputs<Result extends RunResult, V> extends Runnable<Result, V> {
  readonly #nodes: ReadonlyMap<string, FlowNode>;

  constructor(nodes: ReadonlyMap<string, FlowNode>) {
    super();
    this.#nodes = nodes;
  }

  protected assemble(options: BuildOptions): Built {
    const names = new Map([...this.#nodes].map(([name, node]) => [node, name]));
    return toWorkflow([...names.keys()], names, options);
  }

  protected readers(result: RunResult, { idOf }: Built): Record<string, () => unknown> {
    const each = [...this.#nodes].map(
      ([name, node]) => [name, () => result.outputs[idOf(node)]!.toArray()] as const,
    );
    const rows = defineLazily({}, Object.fromEntries(each), true);
    // Node would print each as "[Getter]".
    Object.defineProperty(rows, Symbol.for("nodejs.util.inspect.custom"), { value: () => ({ ...rows }) });
    return { rows: () => rows };
  }
}
