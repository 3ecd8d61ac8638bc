import { resolve } from "node:path";
import type { Table } from "apache-arrow";
import { foreignCode } from "../../lanes/module/foreign-code.ts";
import { check } from "../../run/prepare.ts";
import { runErrorFrom } from "../../run/run-error.ts";
import { memoryStore } from "../../run/storage/memory-store.ts";
import type { Variables } from "../../snippets/host.ts";
import { inputBatches, type InputRows } from "../../tables/input-batches.ts";
import { tableOf } from "../../tables/table-of.ts";
import { type Problem, WorkflowError } from "../../validation/workflow-error.ts";
import { asksOf } from "../../workflow/asking.ts";
import type { Graph } from "../../workflow/graph.ts";
import { codeIn } from "../../workflow/lane-workflow.ts";
import { nodesIn } from "../../workflow/loop-body.ts";
import { bindParameters, withoutSecrets } from "../../workflow/parameters.ts";
import { readWorkflow } from "../../workflow/read-workflow.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import { type Definition, type SavedDefinition, saveDefinition } from "../definition.ts";
import { wantedModule } from "../modules.ts";
import { runProblems } from "../option-problems.ts";
import type { TemporalRunOptions } from "../options.ts";
import { spreadingLoops } from "../spreading-loops.ts";

export interface Accepted extends Pick<Definition, "options"> {
  /** For this process, which needs none of its secrets. */
  readonly workflow: Workflow;
  readonly graph: Graph;
  readonly saved: SavedDefinition;
}

const quote = JSON.stringify;
const JOURNAL = "a Postgres journal (--journal)";

/** Refuses what a local run would, and what cannot travel, before anything is sent or stored. */
export async function accept(
  workflow: Workflow,
  given: TemporalRunOptions,
  cancelled: AbortSignal,
): Promise<Accepted> {
  const { mode, python, directory, signal, parameters, inputs, module, operators, version } = given;
  const { journal, job, budget, answers } = given;
  const { graph } = readWorkflow(workflow, operators);
  const own = graph ? withOptionalSecrets(workflow, graph) : workflow;
  const problems = [...runProblems(given), ...(graph ? problemsOnWorkers(graph, given) : [])];
  try {
    const ofJob = { journal, job, budget, answers, store: memoryStore };
    await check(own, { mode, python, directory, signal, parameters, inputs, module, operators, ...ofJob });
  } catch (error) {
    if (error instanceof WorkflowError) problems.unshift(...error.problems);
    else if (problems.length === 0) throw error;
  }
  if (graph && problems.length === 0)
    problems.push(...(await foreignCode(graph.nodes.values(), { module, version })));
  if (!graph || problems.length > 0) throw new WorkflowError(problems);
  const options = {
    mode,
    python,
    version,
    directory: resolve(directory ?? ""),
    parameters: graph.parameters.size > 0 ? sendableParameters(graph, parameters) : undefined,
    inputs: inputs && (await readInputs(inputs, cancelled)),
  };
  const wanted = module === undefined ? undefined : wantedModule(module);
  return {
    workflow: own,
    options,
    graph,
    saved: saveDefinition({ workflow, options, module: wanted }, graph),
  };
}

/** With no prototype, as version 2 saved them: a client finds the run to attach to by their digest. */
function sendableParameters(graph: Graph, given: unknown): Variables {
  return Object.assign(
    Object.create(null) as Variables,
    withoutSecrets(graph, bindParameters(graph, given).values),
  );
}

function withOptionalSecrets(workflow: Workflow, { parameters }: Graph): Workflow {
  const secrets = [...parameters].filter(([, { secret }]) => secret);
  if (secrets.length === 0) return workflow;
  const optional = secrets.map(([name, parameter]) => [name, { ...parameter, default: null }] as const);
  return { ...workflow, parameters: Object.fromEntries([...parameters, ...optional]) };
}

function problemsOnWorkers(
  graph: Graph,
  { module, journal, parameters, answers }: TemporalRunOptions,
): Problem[] {
  const problems: Problem[] = [];
  for (const node of module === undefined ? graph.nodes.values() : []) {
    const advice = `make the workflow a module's default export, give its URL as the option "module", and start the workers with it`;
    for (const code of codeIn(node))
      problems.push({ operator: node.id, message: `${code} cannot be sent to a worker; ${advice}` });
  }
  for (const [name, { secret, env, default: otherwise }] of graph.parameters) {
    if (!secret || (parameters?.[name] === undefined && (env !== undefined || otherwise === null))) continue;
    const advice = `declare its "env", and set that variable for each worker in place of giving it here`;
    problems.push({ message: `the parameter ${quote(name)} is secret, so it is not sent; ${advice}` });
  }
  if (journal) return problems;
  if (answers) problems.push({ message: `options: on Temporal, "answers" needs ${JOURNAL}` });
  for (const { id } of asksOf(graph))
    problems.push({ operator: id, message: `on Temporal, a question needs ${JOURNAL} to wait in` });
  for (const loop of spreadingLoops(graph)) {
    const message = `"rate" needs ${JOURNAL} to hold over the workers that share ${quote(loop)}`;
    for (const { id, policy } of nodesIn(graph, loop))
      if (policy?.rate) problems.push({ operator: id, message });
  }
  return problems;
}

/** To their end, since no worker could pull from this process. */
async function readInputs(
  inputs: Readonly<Record<string, InputRows>>,
  cancelled: AbortSignal,
): Promise<Record<string, Table>> {
  const tables: [string, Table][] = [];
  for (const [operator, rows] of Object.entries(inputs)) {
    const batches = [];
    try {
      for await (const batch of inputBatches(rows)) {
        cancelled.throwIfAborted();
        batches.push(batch);
      }
    } catch (cause) {
      throw cancelled.aborted ? cause : runErrorFrom({ cause, operator });
    }
    tables.push([operator, tableOf(batches)]);
  }
  return Object.fromEntries(tables);
}
