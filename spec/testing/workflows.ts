// Small workflows for the tests that name what they expect.
import type { Workflow } from "../../lib/index.ts";

/** Two outer iterations of two inner ones. */
export const twoByTwo: Workflow = {
  language: "javascript",
  operators: {
    numbers: { type: "range", count: 2 },
    outer: {
      type: "loopStart",
      input: "numbers",
      initialization: () => ({ o: 0 }),
      output: ({ table }) => table,
    },
    inner: { type: "loopStart", input: "outer" },
    body: { type: "map", input: "inner", columns: { n: ({ row, o }) => 10 * o + row.n } },
    innerEnd: { type: "loopEnd", input: "body" },
    outerEnd: {
      type: "loopEnd",
      input: "innerEnd",
      update: ({ o }) => ({ o: o + 1 }),
      condition: ({ o }) => o < 2,
    },
  },
};

export const twoByTwoRows = [{ n: 0 }, { n: 1 }, { n: 10 }, { n: 11 }];

export const jsonOf = (value: unknown) => JSON.parse(JSON.stringify(value));
