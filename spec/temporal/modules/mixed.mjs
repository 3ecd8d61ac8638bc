// Python's steps beside a function. It has no secret, which would cost each run its interpreters.
export default {
  language: "python",
  setup: {
    javascript: "const offset = 7",
    python: "from dalsegno import step\n@step(cost=lambda n: 1)\ndef square(n):\n    return n * n",
  },
  operators: {
    numbers: { type: "range", count: 4 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 2 },
    text: { type: "map", input: "start", language: "javascript", columns: { m: "row.n + offset" } },
    python: { type: "map", input: "text", columns: { square: "square(row['m'])" } },
    code: { type: "map", input: "python", columns: { less: ({ row }) => row.square - 1 } },
    end: { type: "loopEnd", input: "code" },
  },
};
