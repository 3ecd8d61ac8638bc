// What lanes cost, where there is nothing to wait for.
import { raceApart } from "../harness/race-apart.ts";
import type { Contender } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";

const entry =
  (name: string, concurrency: number) =>
  (count: number): Contender => ({
    name,
    per: count,
    expected: Array.from({ length: count }, (_, n) => ({ n, same: n })),
    run: timedWorkflow({
      operators: {
        numbers: { type: "range", count },
        start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency },
        body: { type: "map", input: "start", columns: { same: ({ row }: { row: { n: number } }) => row.n } },
        end: { type: "loopEnd", input: "body" },
      },
    }),
  });

export const contenders = { subject: entry("16 lanes", 16), baseline: entry("one at a time", 1) };

export const measure: Benchmark = async ({ quick }) => {
  const figures = await raceApart(import.meta.url, contenders, quick ? 200 : 10_000, {
    rounds: quick ? 1 : 7,
    warmUpMs: quick ? 0 : 2000,
    unit: "µs",
  });
  return [{ work: "An iteration that does nothing", ...figures, target: { within: 1.3 } }];
};
