import { formatNumber } from "../harness/format-number.ts";
import { raceApart } from "../harness/race-apart.ts";
import type { Contender } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { doubled, doubling } from "./doubling.ts";

const entry =
  (name: string, make: (count: number) => Contender["run"] | Promise<Contender["run"]>) =>
  async (count: number): Promise<Contender> => ({
    name,
    run: await make(count),
    expected: doubled(count),
    per: count,
  });

const mastra = () => import("../peers/mastra.ts");

export const contenders = {
  functions: entry("dalsegno", (count) => timedWorkflow(doubling(count))),
  langGraph: entry("LangGraph.js", async (count) =>
    (await import("../peers/langgraph.ts")).langGraphLoop(count),
  ),
  pipelined: entry("dalsegno, pipelined", (count) => timedWorkflow(doubling(count), { mode: "pipelined" })),
  threeSteps: entry("Mastra, three steps", async (count) => (await mastra()).mastraLoop(count, 3)),
  python: entry("dalsegno, Python", (count) => timedWorkflow(doubling(count, "python"))),
  oneStep: entry("Mastra, one step", async (count) => (await mastra()).mastraLoop(count, 1)),
  unchecked: entry("Mastra, one step, unchecked", (count) =>
    mastra().then(({ mastraLoop, unchecked }) => mastraLoop(count, 1, unchecked)),
  ),
};

export const measure: Benchmark = async ({ quick }) => {
  const count = quick ? 100 : 2000;
  const { functions, pipelined, python, langGraph, threeSteps, oneStep, unchecked } = await raceApart(
    import.meta.url,
    contenders,
    count,
    // LangGraph.js gets quicker for some ten runs.
    { rounds: quick ? 1 : 7, warmUps: quick ? 0 : 12, warmUpMs: quick ? 0 : 2000, unit: "µs" },
  );
  const row = { work: `An iteration of a three-node loop over ${formatNumber(count)} rows`, charted: true };
  return [
    { ...row, subject: functions, baseline: langGraph, target: { faster: 30 } },
    { ...row, subject: pipelined, baseline: langGraph, target: { faster: 30 } },
    { ...row, subject: python, baseline: langGraph, target: { faster: 8 } },
    { ...row, subject: functions, baseline: threeSteps, target: { faster: 1 } },
    { ...row, subject: functions, baseline: oneStep, target: { faster: 2 } },
    { ...row, subject: functions, baseline: unchecked },
  ];
};
