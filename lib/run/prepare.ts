// All that happens before anything runs.
import { portabilityProblems } from "../workflow/lane-workflow.ts";
import { type Plan, planGraph } from "../workflow/plan/plan-graph.ts";
import type { Graph } from "../workflow/graph.ts";
import { readWorkflow } from "../workflow/read-workflow.ts";
import { type Problem, WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { Hosts } from "./hosts.ts";
import { runOptionProblems, type RunOptions } from "./options.ts";
import { runErrorFrom } from "./run-error.ts";
import type { Variables } from "../snippets/host.ts";
import { withTypes } from "../snippets/variable-types.ts";
import { FLOAT64 } from "../tables/column-types.ts";
import { asksOf } from "../workflow/asking.ts";
import { inputProblems } from "../workflow/input-problems.ts";
import { bindParameters } from "../workflow/parameters.ts";
import { withCalls } from "../workflow/builder-calls.ts";

export interface Prepared {
  readonly graph: Graph;
  readonly plan: Plan;
  readonly parameters: Variables;
}

type Needs = (graph: Graph) => readonly Problem[];

/** Checks the workflow, and runs its `setup`. `needs` gives what is missing for a run, beyond a sound workflow. */
export async function prepare(
  workflow: Workflow,
  options: RunOptions,
  hosts: Hosts,
  needs: Needs = () => [],
): Promise<Prepared> {
  const prepared = await accept(workflow, options, hosts, needs);
  try {
    await hosts.setUp(prepared.graph, prepared.parameters);
  } catch (cause) {
    throw runErrorFrom({ cause });
  }
  return prepared;
}

async function accept(
  workflow: Workflow,
  options: RunOptions,
  hosts: Hosts,
  needs: Needs,
): Promise<Prepared> {
  const { graph, snippets, problems: found } = readWorkflow(workflow, options.operators);
  const bound = graph && bindParameters(graph, options.parameters);
  const problems: Problem[] = [...runOptionProblems(options), ...found, ...(bound?.problems ?? [])];
  if (graph) problems.push(...needs(graph));
  if (graph && (options.threads ?? 1) > 1 && !("module" in options && options.module))
    problems.push(...portabilityProblems(graph, "another thread"));
  for (const { id, definition, properties } of graph?.nodes.values() ?? []) {
    if (definition.verify)
      problems.push(...(await definition.verify(properties)).map((message) => ({ operator: id, message })));
  }
  try {
    problems.push(...(await hosts.compile(snippets)));
  } catch (error) {
    // Python did not start. That is the lesser news if the workflow is refused anyway.
    if (problems.length === 0) throw error;
  }
  if (!graph || !bound || problems.length > 0)
    throw new WorkflowError(withCalls(workflow.operators, problems));
  const floats = [...graph.parameters].flatMap(([name, { type }]) =>
    type === "float" ? [[name, FLOAT64] as const] : [],
  );
  return {
    graph,
    plan: planFor(graph, options),
    parameters: withTypes(bound.values, Object.fromEntries(floats)),
  };
}

/** What a caller must bring: rows for the inputs, and a way to answer questions. */
export function callerProblems(graph: Graph, { inputs, onAsk, store, journal }: RunOptions): Problem[] {
  const message = `nothing could answer it: give the option "onAsk", or a journal (--journal) or a store (--store) to wait in`;
  const unanswerable =
    onAsk || store || journal ? [] : asksOf(graph).map(({ id }) => ({ operator: id, message }));
  return [...inputProblems(graph, inputs), ...unanswerable];
}

/** Rejects with a `WorkflowError` if `run` would. Compiles the snippets, and runs nothing. */
export async function check(workflow: Workflow, options: RunOptions = {}): Promise<void> {
  const hosts = new Hosts(options, { checksPython: true });
  try {
    await accept(workflow, options, hosts, (graph) => callerProblems(graph, options));
  } finally {
    await hosts.close();
  }
}

/** How the workflow would run. It does not look into the snippets, and so does not start Python. */
export function plan(workflow: Workflow, options: RunOptions = {}): Plan {
  const { graph, problems: found } = readWorkflow(workflow, options.operators);
  const problems = [...runOptionProblems(options), ...found];
  if (!graph || problems.length > 0) throw new WorkflowError(problems);
  return planFor(graph, options);
}

/** With a journal and no `onAsk`, any snippet may park. Its region then runs again, so it shares that with no other. */
function planFor(graph: Graph, { journal, onAsk, mode }: RunOptions): Plan {
  return planGraph(graph, journal && !onAsk ? "materialized" : mode);
}
