// The row loop in Mastra, with no storage. Its `dowhile` repeats one step, so three steps take a nested workflow.
import { setMaxListeners } from "node:events";
import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";
import type { Contender } from "../harness/race.ts";

// Mastra adds a listener for each nested run, and Node would warn of it.
setMaxListeners(0);

const state = z.object({ i: z.number(), row: z.record(z.string(), z.number()) });
const schemas = { inputSchema: state, outputSchema: state };

type State = z.infer<typeof state>;

/** What Mastra can be told to leave out: checking each step's input, and making snapshots. */
export const unchecked = { validateInputs: false, shouldPersistSnapshot: () => false };

/** With `steps: 1` one step does the work of all three. Without `options`, the settings are Mastra's defaults. */
export function mastraLoop(
  count: number,
  steps: 1 | 3,
  options: Partial<typeof unchecked> = {},
): Contender["run"] {
  const rows = Array.from({ length: count }, (_, n) => ({ n }));
  // Kept out of the state, which spares Mastra the cost of carrying them.
  let results: State["row"][] = [];
  const pick = ({ i }: State): State => ({ i, row: rows[i]! });
  const double = ({ i, row }: State): State => ({ i, row: { ...row, double: row["n"]! * 2 } });
  const keep = ({ i, row }: State): State => {
    results.push(row);
    return { i: i + 1, row };
  };

  const step = (id: string, work: (input: State) => State) =>
    createStep({ id, ...schemas, execute: async ({ inputData }) => work(inputData) });
  const body =
    steps === 1
      ? step("body", (input) => keep(double(pick(input))))
      : createWorkflow({ id: "body", ...schemas, options })
          .then(step("pick", pick))
          .then(step("double", double))
          .then(step("keep", keep))
          .commit();
  const loop = createWorkflow({ id: "loop", ...schemas, options })
    .dowhile(body, async ({ inputData }) => inputData.i < rows.length)
    .commit();
  const mastra = new Mastra({ workflows: { loop }, logger: false });

  return async () => {
    results = [];
    const execution = await mastra.getWorkflow("loop").createRun();
    const outcome = await execution.start({ inputData: { i: 0, row: {} } });
    if (outcome.status !== "success") throw new Error(`Mastra's run ended as ${outcome.status}`);
    return () => results;
  };
}
