// All that happens before anything runs.
import { portabilityProblems } from "./lanes/lane-workflow.ts";
import { type Plan, planGraph } from "../workflow/plan/plan-graph.ts";
import type { Graph } from "../workflow/graph.ts";
import { readWorkflow } from "../workflow/read-workflow.ts";
import { type Problem, WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { Hosts } from "./hosts.ts";
import { runOptionProblems, type RunOptions } from "./options.ts";

export async function prepare(
  workflow: Workflow,
  options: RunOptions,
  hosts: Hosts,
): Promise<{ graph: Graph; plan: Plan }> {
  const { graph, snippets, problems: found } = readWorkflow(workflow, options.operators);
  const problems: Problem[] = [...runOptionProblems(options), ...found];
  if (graph && (options.threads ?? 1) > 1) problems.push(...portabilityProblems(graph, "another thread"));
  try {
    problems.push(...(await hosts.compile(snippets)));
  } catch (error) {
    // Python did not start. That is the lesser news if the workflow is refused anyway.
    if (problems.length === 0) throw error;
  }
  if (!graph || problems.length > 0) throw new WorkflowError(problems);
  return { graph, plan: planGraph(graph, options.mode) };
}

/** Rejects with a `WorkflowError` if `run` would. Compiles the snippets, and runs nothing. */
export async function check(workflow: Workflow, options: RunOptions = {}): Promise<void> {
  const hosts = new Hosts(options, { checksPython: true });
  try {
    await prepare(workflow, options, hosts);
  } finally {
    await hosts.close();
  }
}

/** How the workflow would run. It does not look into the snippets, and so does not start Python. */
export function plan(workflow: Workflow, options: RunOptions = {}): Plan {
  const { graph, problems: found } = readWorkflow(workflow, options.operators);
  const problems = [...runOptionProblems(options), ...found];
  if (!graph || problems.length > 0) throw new WorkflowError(problems);
  return planGraph(graph, options.mode);
}
