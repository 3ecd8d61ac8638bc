import type { RecordBatch, Table } from "apache-arrow";
import type { Variables } from "../snippets/host.ts";
import type { StepCounts } from "../steps/journal.ts";
import type { Output } from "./storage/store.ts";
import { toJson } from "../tables/to-json.ts";
import type { Graph } from "../workflow/graph.ts";
import { suggest } from "../validation/nearest.ts";
import type { Warning } from "./events.ts";
import type { LoopFailure, Tally } from "./tally.ts";
import { skips } from "../workflow/skipping.ts";

export interface LoopResult {
  /** The total over all entries into the loop. */
  readonly iterations: number;
  /** Their last values. */
  readonly variables: Variables;
  /** Of a loop with `onError: "skip"`: its skipped iterations, over all entries. */
  readonly failures?: readonly LoopFailure[];
}

export interface RunResult {
  readonly outputs: Readonly<Record<string, Table>>;
  /** By Loop Start id. */
  readonly loops: Readonly<Record<string, LoopResult>>;
  readonly operators: Readonly<Record<string, { readonly runs: number }>>;
  readonly warnings: readonly Warning[];
  /** This run's calls, by the name of their step. */
  readonly steps: Readonly<Record<string, StepCounts>>;
  /** One output, a batch at a time. */
  batches(output: string): AsyncIterable<RecordBatch>;
  /** `outputs`, `loops`, `operators` and any `steps`, with rows as objects and every value exact. */
  toJSON(): unknown;
}

export async function makeResult(
  graph: Graph,
  tally: Tally,
  outputs: ReadonlyMap<string, Output>,
  warnings: readonly Warning[],
  steps: RunResult["steps"] = {},
): Promise<RunResult> {
  const variables = await tally.variables();
  const byId = <T>(ids: Iterable<string>, make: (id: string) => T): Record<string, T> =>
    Object.fromEntries([...ids].map((id) => [id, make(id)]));
  const tables: Record<string, Table> = {};
  for (const [id, output] of outputs) {
    const property = typeof output.table === "function" ? { get: output.table } : { value: output.table };
    Object.defineProperty(tables, id, { ...property, enumerable: true });
  }
  const loops = byId(
    [...graph.nodes.keys()].filter((id) => graph.ends.has(id)),
    (id) => ({
      iterations: tally.iterations.get(id) ?? 0,
      variables: variables.get(id) ?? {},
      ...(skips(graph, id) && { failures: tally.failures.get(id) ?? [] }),
    }),
  );
  const operators = byId(graph.nodes.keys(), (id) => ({ runs: tally.runs.get(id) ?? 0 }));
  const report = { outputs: tables, loops, operators, ...(Object.keys(steps).length > 0 && { steps }) };

  async function* batches(id: string): AsyncGenerator<RecordBatch> {
    const output = outputs.get(id);
    if (!output) throw new Error(`${JSON.stringify(id)} is not an output${suggest(id, outputs.keys())}`);
    yield* output.batches();
  }
  // Not enumerable, so that the result prints and spreads as its report.
  return Object.defineProperties({ ...report } as RunResult, {
    warnings: { value: warnings },
    steps: { value: steps },
    batches: { value: batches },
    toJSON: { value: () => toJson(report) },
  });
}
