// The row loop against Mastra with all its work in one step. Beside LangGraph and its own nested workflows, in
// one process, Mastra is markedly slower, so this has a process of its own.
import { formatNumber } from "../harness/format-number.ts";
import { type Contender, race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { mastraLoop, unchecked } from "../peers/mastra.ts";
import { doubled, doubling } from "./doubling.ts";

export const measure: Benchmark = async ({ quick }) => {
  const count = quick ? 100 : 2000;
  const expected = doubled(count);
  const entry = (name: string, run: Contender["run"]): Contender => ({ name, run, expected, per: count });
  const { subject, checked, bare } = await race(
    {
      checked: entry("Mastra, all in one step", mastraLoop(count, 1)),
      subject: entry("dalsegno", timedWorkflow(doubling(count))),
      bare: entry("Mastra, one step, checks off", mastraLoop(count, 1, unchecked)),
    },
    // They are close, and a round is short, so it takes many to tell them apart.
    { rounds: quick ? 2 : 61, warmUps: quick ? 1 : 5, unit: "µs" },
  );
  const work = `Three operators against one step, over ${formatNumber(count)} rows, per iteration`;
  return [
    { work, charted: true, subject, baseline: checked, target: { faster: 1.5 } },
    { work, charted: true, subject, baseline: bare },
  ];
};
