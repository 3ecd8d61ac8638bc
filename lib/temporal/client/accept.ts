import { resolve } from "node:path";
import { unsendable } from "../../run/lanes/lane-workflow.ts";
import { check } from "../../run/prepare.ts";
import type { Graph } from "../../workflow/graph.ts";
import { readWorkflow } from "../../workflow/read-workflow.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import { type Definition, type SavedDefinition, saveDefinition } from "../definition.ts";
import { runProblems } from "../option-problems.ts";
import type { TemporalRunOptions } from "../options.ts";

export interface Accepted extends Definition {
  readonly graph: Graph;
  readonly saved: SavedDefinition;
}

/** Refuses what a local run would, and what cannot travel, before anything is sent or stored. */
export async function accept(workflow: Workflow, given: TemporalRunOptions): Promise<Accepted> {
  const { mode, python, directory, signal } = given;
  const { graph } = readWorkflow(workflow);
  const problems = [...runProblems(given), ...unsendable([...(graph?.nodes.values() ?? [])], "a worker")];
  try {
    await check(workflow, { mode, python, directory, signal });
  } catch (error) {
    if (error instanceof WorkflowError) problems.unshift(...error.problems);
    else if (problems.length === 0) throw error;
  }
  if (!graph || problems.length > 0) throw new WorkflowError(problems);
  const options = { mode, python, directory: resolve(directory ?? "") };
  return { workflow, options, graph, saved: saveDefinition({ workflow, options }) };
}
