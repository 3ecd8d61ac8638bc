// A workflow and the options that decide its result, as the workers get them.
import { restoreVariables, saveVariables } from "../snippets/javascript/saved-variables.ts";
import type { RunOptions } from "../run/options.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";

export interface Definition {
  readonly workflow: Workflow;
  readonly options: Pick<RunOptions, "mode" | "python" | "directory" | "parameters" | "inputs">;
}

export interface SavedDefinition {
  readonly options: Pick<RunOptions, "mode" | "python" | "directory">;
  /** With its parameters and inputs, in the form of saved variables, since rows may hold what JSON cannot. */
  readonly workflow: string;
}

export function saveDefinition({
  workflow,
  options: { parameters, inputs, ...options },
}: Definition): SavedDefinition {
  const operators = Object.entries(workflow.operators).map(([id, operator]) => {
    const { type } = operator;
    return [id, { ...operator, type: typeof type === "string" ? type : type.type }] as const;
  });
  try {
    const plain = { ...workflow, operators: Object.fromEntries(operators) };
    return {
      workflow: saveVariables({ plain, ...(parameters && { parameters }), ...(inputs && { inputs }) }),
      options,
    };
  } catch (error) {
    const { message } = (error as Error).cause as Error;
    throw new WorkflowError([{ message: `the workflow cannot be sent to a worker: ${message}` }]);
  }
}

export function restoreDefinition({ workflow, options }: SavedDefinition): Definition {
  const { plain, ...given } = restoreVariables(workflow);
  return { workflow: plain as Workflow, options: { ...options, ...given } };
}
