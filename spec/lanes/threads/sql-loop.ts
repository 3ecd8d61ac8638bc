export const sqlLoop = {
  parameters: { extra: { type: "integer", default: 2 } },
  operators: {
    numbers: { type: "range", count: 4 },
    prices: { type: "values", rows: [{ price: 10 }, { price: 20 }] },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, concurrency: 3 },
    priced: {
      type: "sql",
      input: "start",
      tables: { prices: "prices" },
      query: "select n, (sum(price * $i) + $extra)::bigint as total from input, prices group by n",
    },
    end: { type: "loopEnd", input: "priced" },
  },
} as const;
