// Calls that only wait, one of them far longer than the rest, against the least code that keeps 50 in flight.
import { setTimeout as sleep } from "node:timers/promises";
import type { Workflow } from "../dalsegno.ts";
import { race } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { icebergStore, withFolders } from "../store/on-disk.ts";

const CONCURRENCY = 50;
const SLOW = 3;

export const measure: Benchmark = async ({ quick }) => {
  const [calls, slowMs] = quick ? [200, 200] : [1000, 2000];
  const call = (n: number): Promise<number> => sleep(n === SLOW ? slowMs : 20, 2 * n);
  const expected = Array.from({ length: calls }, (_, n) => ({ n, answer: 2 * n }));
  const answer = ({ row }: { row: { n: number } }): Promise<number> => call(row.n);
  const workflow: Workflow = {
    operators: {
      numbers: { type: "range", count: calls },
      start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: CONCURRENCY },
      call: { type: "map", input: "start", columns: { answer } },
      end: { type: "loopEnd", input: "call" },
    },
  };

  async function pool(): Promise<() => unknown> {
    const rows: unknown[] = [];
    let next = 0;
    const lane = async (): Promise<void> => {
      for (let n; (n = next++) < calls;) rows[n] = { n, answer: await call(n) };
    };
    await Promise.all(Array.from({ length: CONCURRENCY }, lane));
    return () => rows;
  }

  const { baseline, plain, stored } = await withFolders((newFolder) =>
    race(
      {
        baseline: { name: "a bare promise pool", run: pool, expected },
        plain: { name: "dalsegno", run: timedWorkflow(workflow), expected },
        stored: {
          name: "dalsegno with a store",
          run: () => timedWorkflow(workflow, { store: icebergStore(newFolder()) })(),
          expected,
        },
      },
      { rounds: quick ? 1 : 3, unit: "ms" },
    ),
  );
  const work = `${calls} calls of 20 ms, ${CONCURRENCY} at once, one of them taking ${slowMs / 1000} s`;
  return [
    { work, subject: plain, baseline, target: { within: 1.2 } },
    { work, subject: stored, baseline, target: { within: 1.5 } },
  ];
};
