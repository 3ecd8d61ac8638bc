// A workflow and the options that decide its result, as the workers get them. Code and secrets are no part of it.
import { type Sendable, withoutCode } from "../lanes/module/code-in-module.ts";
import { restoreVariables, saveVariables } from "../snippets/javascript/saved-variables.ts";
import type { RunOptions } from "../run/options.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Graph } from "../workflow/graph.ts";
import { codeIn } from "../workflow/lane-workflow.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { type Served, takeCode, type WantedModule } from "./modules.ts";

type PlainOptions = Pick<RunOptions, "mode" | "python" | "directory" | "version">;

export interface Definition {
  readonly workflow: Workflow;
  readonly options: PlainOptions & Pick<RunOptions, "parameters" | "inputs" | "module">;
  /** Absent if the workflow holds no code. */
  readonly module?: WantedModule | undefined;
}

export interface SavedDefinition extends Pick<Definition, "module"> {
  readonly options: PlainOptions;
  /** With its parameters and inputs, in the form of saved variables, since rows may hold what JSON cannot. */
  readonly workflow: string;
}

/** The workflow may be a part of the graph. */
export function saveDefinition({ workflow, options, module }: Definition, graph: Graph): SavedDefinition {
  const { mode, python, directory, version, parameters, inputs } = options;
  const holders = new Set(
    [...graph.nodes.values()].flatMap((node) => (codeIn(node).length > 0 ? node.id : [])),
  );
  const { workflow: rest, references } = withoutCode(workflow, holders, version !== undefined);
  const operators = Object.entries(rest.operators).map(([id, operator]) => {
    const { type } = operator;
    return [id, { ...operator, type: typeof type === "string" ? type : type.type }] as const;
  });
  try {
    const plain = { ...rest, operators: Object.fromEntries(operators) };
    const code = references.size > 0 && { references, order: Object.keys(workflow.operators) };
    return {
      workflow: saveVariables({
        plain,
        ...(parameters && { parameters }),
        ...(inputs && { inputs }),
        ...code,
      }),
      options: { mode, python, directory, version },
      module: code ? module : undefined,
    };
  } catch (error) {
    const { message } = (error as Error).cause as Error;
    throw new WorkflowError([{ message: `the workflow cannot be sent to a worker: ${message}` }]);
  }
}

export async function restoreDefinition(saved: SavedDefinition, served: Served): Promise<Definition> {
  const { plain, references, order, ...given } = restoreVariables(saved.workflow);
  const { module } = saved;
  const options = { ...saved.options, ...given };
  if (!module) return { workflow: plain as Workflow, options };
  const sent = { workflow: plain, references, hasVersion: options.version !== undefined } as Sendable;
  const { workflow, url } = await takeCode(sent, module, options.version, served);
  // Their order decides that of the regions and the outputs.
  const operators = Object.fromEntries((order as string[]).map((id) => [id, workflow.operators[id]!]));
  return { workflow: { ...workflow, operators }, options: { ...options, module: url }, module };
}
