// The programs that the stores beside this were written with. Each was stopped by a failure in iteration 3.
class Tally {
  total = 0;
  add(n) {
    return (this.total += n);
  }
}

const overRows = (start, body) => ({
  operators: {
    numbers: { type: "range", count: 5 },
    start: { type: "loopStart", input: "numbers", each: { rows: 1 }, ...start },
    body: { type: "map", input: "start", ...body },
    end: { type: "loopEnd", input: "body" },
  },
});

export const closures = (visit) =>
  overRows(
    {
      initialization: () => {
        const seen = [];
        const tally = new Tally();
        return { log: [], next: (n) => seen.push(n), add: (n) => tally.add(n) };
      },
    },
    {
      columns: {
        count: ({ row, next }) => (visit(row.n), next(row.n)),
        total: ({ row, add }) => add(row.n),
        logged: ({ log }) => log.push("x"),
      },
    },
  );

export const attempts = (visit) =>
  overRows(
    { concurrency: 2 },
    {
      columns: { twice: async ({ row }) => (await visit(row.n), 2 * row.n) },
      retry: { attempts: 2, delay: 1 },
      timeout: "1m",
      rate: { count: 1000, per: "1s" },
    },
  );
