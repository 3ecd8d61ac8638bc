// A workflow and the options that decide its result, as the workers get them.
import { restoreVariables, saveVariables } from "../snippets/javascript/saved-variables.ts";
import type { RunOptions } from "../run/options.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";

export interface Definition {
  readonly workflow: Workflow;
  readonly options: Pick<RunOptions, "mode" | "python" | "directory">;
}

export interface SavedDefinition extends Pick<Definition, "options"> {
  /** In the form of saved variables, since the rows of `values` may hold what JSON cannot. */
  readonly workflow: string;
}

export function saveDefinition({ workflow, options }: Definition): SavedDefinition {
  const operators = Object.entries(workflow.operators).map(([id, operator]) => {
    const { type } = operator;
    return [id, { ...operator, type: typeof type === "string" ? type : type.type }] as const;
  });
  try {
    const plain = { ...workflow, operators: Object.fromEntries(operators) };
    return { workflow: saveVariables({ plain }), options };
  } catch (error) {
    const { message } = (error as Error).cause as Error;
    throw new WorkflowError([{ message: `the workflow cannot be sent to a worker: ${message}` }]);
  }
}

export function restoreDefinition({ workflow, options }: SavedDefinition): Definition {
  return { workflow: restoreVariables(workflow)["plain"] as Workflow, options };
}
