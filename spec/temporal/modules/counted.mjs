// Calls that log their start, ten for each row. One with a file "hold-N" waits, the first time, until there is "go".
import { appendFileSync, existsSync, renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { quota, step } from "dalsegno";

/** Every tenth row weighs more than a window takes, so that even slow workers meet the limit. */
export const LIMIT = { count: 100, per: 200, weigh: ({ n }) => (n % 100 < 10 ? 20 : 1) };

const counted = step(
  "counted",
  async ({ n, folder }, { signal }) => {
    appendFileSync(`${folder}/log`, `${n} ${Date.now()} ${process.pid}\n`);
    if (existsSync(`${folder}/hold-${n}`)) {
      renameSync(`${folder}/hold-${n}`, `${folder}/held-${n}`);
      while (!existsSync(`${folder}/go`)) await sleep(20, undefined, { signal });
    }
    return { n, pid: process.pid };
  },
  { quota: quota(LIMIT), cost: () => 0.5 },
);

export default {
  parameters: { folder: { type: "text" }, rows: { type: "integer" } },
  operators: {
    numbers: { type: "range", count: 200 },
    some: { type: "filter", input: "numbers", where: ({ row, rows }) => row.n < rows },
    start: { type: "loopStart", input: "some", each: { rows: 1 }, concurrency: 2 },
    calls: {
      type: "script",
      input: "start",
      code: ({ i, folder }, { call }) =>
        Promise.all(Array.from({ length: 10 }, (_, k) => call(counted, { n: 10 * i + k, folder }))),
    },
    end: { type: "loopEnd", input: "calls" },
  },
};
