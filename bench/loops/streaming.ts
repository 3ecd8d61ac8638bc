// A loop that keeps no rows, and whose reader is slower than it is, holds as much near its end as near its start.
import { strictEqual } from "node:assert";
import { setImmediate } from "node:timers/promises";
import { values } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { memoryInUse } from "../harness/memory-in-use.ts";
import type { Benchmark } from "../harness/row.ts";

const READINGS = 20;

export const measure: Benchmark = async ({ quick }) => {
  const count = quick ? 2000 : 1_000_000;
  const execution = values([{ n: 1 }])
    .loop({ each: { times: count }, body: (one) => one.map({ n: ({ i }) => i }), collect: "none" })
    .start();
  const heap: number[] = [];
  let sum = 0;
  for await (const { iteration, table } of execution.stream()) {
    sum += table.get(0)!.n;
    if ((iteration + 1) % (count / READINGS) === 0) heap.push(memoryInUse());
    await setImmediate();
  }
  strictEqual(sum, (count * (count - 1)) / 2);
  strictEqual((await execution.result).rows.length, 0);
  return [
    {
      work: `Streaming ${formatNumber(count)} iterations to a slower reader, heap`,
      subject: { name: "at the end", unit: "MB", samples: heap.slice(-3) },
      // The first reading is of the warm-up.
      baseline: { name: "early on", unit: "MB", samples: heap.slice(1, 4) },
      target: { within: 1.1 },
    },
  ];
};
