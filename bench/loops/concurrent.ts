// What lanes cost, where there is nothing to wait for.
import type { Workflow } from "../dalsegno.ts";
import { race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";

export const measure: Benchmark = async ({ quick }) => {
  const count = quick ? 200 : 20_000;
  const expected = Array.from({ length: count }, (_, n) => ({ n, same: n }));
  const workflow = (concurrency: number): Workflow => ({
    operators: {
      numbers: { type: "range", count },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency },
      body: { type: "map", input: "start", columns: { same: ({ row }: { row: { n: number } }) => row.n } },
      end: { type: "loopEnd", input: "body" },
    },
  });
  const figures = await race(
    {
      subject: { name: "16 lanes", run: timedWorkflow(workflow(16)), expected, per: count },
      baseline: { name: "one at a time", run: timedWorkflow(workflow(1)), expected, per: count },
    },
    { rounds: quick ? 1 : 7, unit: "µs" },
  );
  return [{ work: "An iteration that does nothing", ...figures, target: { within: 1.3 } }];
};
