// Each kind of JavaScript, and each thing that a run decides in one place.
import { defineOperator, quota, step } from "dalsegno";

const twice = step("twice", (n) => 2 * n, { quota: quota({ concurrency: 1 }), cost: () => 1 });
const flaky = step(
  "flaky",
  (n, { attempt }) => {
    if (n === 1 && attempt === 1) throw new Error("once");
    return attempt;
  },
  { retry: { attempts: 2, delay: 1 } },
);

export const operators = [
  defineOperator({ type: "first", open: () => ({ batch: (rows) => rows.slice(0, 1) }) }),
];

export default {
  language: "javascript",
  parameters: { key: { type: "text", secret: true, env: "DALSEGNO_TEST_KEY" } },
  setup: "const offset = key.length",
  outputs: ["reviewed"],
  operators: {
    numbers: { type: "range", count: 12 },
    start: { type: "loopStart", input: "numbers", each: { rows: 2 }, concurrency: 2 },
    first: { type: "first", input: "start" },
    text: { type: "map", input: "first", columns: { offset: "offset" }, rate: { count: 100, per: "1s" } },
    calls: {
      type: "map",
      input: "text",
      columns: {
        twice: ({ row }, { call }) => call(twice, row.n),
        attempts: ({ i }, { call }) => call(flaky, i),
        ok: async ({ row }, { ask }) =>
          row.n % 6 !== 2 || (await ask({ ok: "boolean" }, { about: { n: row.n } })).ok,
        json: ({ row }) => (row.n < 6 ? { n: row.n } : { list: [row.n, "text"] }),
      },
    },
    save: { type: "write", input: "first", path: "all.csv", repeat: "append" },
    end: { type: "loopEnd", input: "calls" },
    kept: { type: "filter", input: "end", where: ({ row }) => row.ok },
    reviewed: { type: "ask", input: "kept", columns: { note: "text" } },
  },
};
