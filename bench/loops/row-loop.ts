import { formatNumber } from "../harness/format-number.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { langGraphLoop } from "../peers/langgraph.ts";
import { mastraLoop } from "../peers/mastra.ts";
import { doubled, doubling } from "./doubling.ts";

export const measure: Benchmark = async ({ quick }) => {
  const count = quick ? 100 : 2000;
  const expected = doubled(count);
  const entry = (name: string, run: Contender["run"]): Contender => ({ name, run, expected, per: count });
  const { functions, pipelined, python, langGraph, mastra } = await race(
    {
      functions: entry("dalsegno", timedWorkflow(doubling(count))),
      langGraph: entry("LangGraph.js", langGraphLoop(count)),
      pipelined: entry("dalsegno, pipelined", timedWorkflow(doubling(count), { mode: "pipelined" })),
      mastra: entry("Mastra, three steps", mastraLoop(count, 3)),
      python: entry("dalsegno, Python on Pyodide", timedWorkflow(doubling(count, "python"))),
    },
    { rounds: quick ? 2 : 15, warmUps: quick ? 1 : 2, unit: "µs" },
  );
  const row = { work: `A three-node loop over ${formatNumber(count)} rows, per iteration`, charted: true };
  return [
    { ...row, subject: functions, baseline: langGraph, target: { faster: 18 } },
    { ...row, subject: functions, baseline: mastra, target: { faster: 1 } },
    { ...row, subject: pipelined, baseline: langGraph, target: { faster: 24 } },
    { ...row, subject: python, baseline: langGraph, target: { faster: 6 } },
  ];
};
