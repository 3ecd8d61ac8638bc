import { resolve } from "node:path";
import type { Table } from "apache-arrow";
import { unsendable } from "../../workflow/lane-workflow.ts";
import { check } from "../../run/prepare.ts";
import { runErrorFrom } from "../../run/run-error.ts";
import { inputBatches, type InputRows } from "../../tables/input-batches.ts";
import { tableOf } from "../../tables/table-of.ts";
import { asksOf } from "../../workflow/asking.ts";
import { nodesIn } from "../../workflow/loop-body.ts";
import { bindParameters } from "../../workflow/parameters.ts";
import type { Graph } from "../../workflow/graph.ts";
import { readWorkflow } from "../../workflow/read-workflow.ts";
import { type Problem, WorkflowError } from "../../validation/workflow-error.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import { type Definition, type SavedDefinition, saveDefinition } from "../definition.ts";
import { runProblems } from "../option-problems.ts";
import type { TemporalRunOptions } from "../options.ts";
import { spreadingLoops } from "../spreading-loops.ts";

export interface Accepted extends Definition {
  readonly graph: Graph;
  readonly saved: SavedDefinition;
}

/** Refuses what a local run would, and what cannot travel, before anything is sent or stored. */
export async function accept(
  workflow: Workflow,
  given: TemporalRunOptions,
  cancelled: AbortSignal,
): Promise<Accepted> {
  const { mode, python, directory, signal, parameters, inputs } = given;
  const { graph } = readWorkflow(workflow);
  const problems = [...runProblems(given), ...(graph ? problemsOnWorkers(graph) : [])];
  try {
    // An `ask` has a refusal of its own here.
    await check(workflow, { mode, python, directory, signal, parameters, inputs, onAsk: () => ({}) });
  } catch (error) {
    if (error instanceof WorkflowError) problems.unshift(...error.problems);
    else if (problems.length === 0) throw error;
  }
  if (!graph || problems.length > 0) throw new WorkflowError(problems);
  const options = {
    mode,
    python,
    directory: resolve(directory ?? ""),
    parameters: graph.parameters.size > 0 ? bindParameters(graph, parameters).values : undefined,
    inputs: inputs && (await readInputs(inputs, cancelled)),
  };
  return { workflow, options, graph, saved: saveDefinition({ workflow, options }) };
}

function problemsOnWorkers(graph: Graph): Problem[] {
  const asks = asksOf(graph).map(({ id }) => ({
    operator: id,
    message: "a run on Temporal cannot wait for an answer; run it here, with a store",
  }));
  const rates = spreadingLoops(graph).flatMap((loop) =>
    nodesIn(graph, loop)
      .filter(({ policy }) => policy?.rate)
      .map(({ id }) => ({
        operator: id,
        message: `"rate" cannot hold over the workers that share ${JSON.stringify(loop)}; leave it out, or run it here`,
      })),
  );
  return [...unsendable([...graph.nodes.values()], "a worker"), ...asks, ...rates];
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
