import type { Workflow } from "../dalsegno.ts";
import { race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { type Counting, doubled, doubling, snippets } from "./doubling.ts";

function nested(side: number): Workflow {
  const { start, columns, end } = snippets.javascript;
  return {
    operators: {
      numbers: { type: "range", count: side * side },
      outer: {
        type: "loopStart",
        input: "numbers",
        initialization: start.initialization,
        output: ({ table, i }: Counting) => table.slice(i * side, (i + 1) * side),
      },
      inner: { type: "loopStart", input: "outer", ...start },
      double: { type: "map", input: "inner", columns },
      innerEnd: { type: "loopEnd", input: "double", ...end },
      end: {
        type: "loopEnd",
        input: "innerEnd",
        update: end.update,
        condition: ({ i }: Counting) => i < side,
      },
    },
  };
}

export const measure: Benchmark = async ({ quick }) => {
  const side = quick ? 10 : 100;
  const same = { expected: doubled(side * side), per: side * side };
  const figures = await race(
    {
      subject: { name: "nested", run: timedWorkflow(nested(side)), ...same },
      baseline: { name: "flat", run: timedWorkflow(doubling(side * side)), ...same },
    },
    { rounds: quick ? 2 : 9, unit: "µs" },
  );
  return [
    { work: `A ${side} × ${side} nested loop, per inner iteration`, ...figures, target: { within: 1.3 } },
  ];
};
