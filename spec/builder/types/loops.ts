import { range, type Row, run, values, type Workflow } from "dalsegno";
import { is, rowOf } from "./is.ts";

const sales = values([{ shop: "a", price: 1 }]);
type Sale = { shop: string; price: number };

// Variables come from `initialization`, and reach all four snippets, the body and the result.
const { rows, loops } = await sales
  .loop({
    id: "sum",
    initialization: async ({ table }) => ({ total: 0, done: false, first: table.get(0) }),
    output: ({ total }) => [{ total: is<number>()(total) }],
    body: (totals) => totals.map({ done: ({ done }) => is<boolean>()(done) }),
    resultAs: "made",
    update: ({ made, table }) => ({ total: made.get(0)!.total + table.get(0)!.price }),
    condition: ({ done, made }) => done && made.numRows > 0,
    iterationColumn: "round",
  })
  .sort("round")
  .run();
is<{ total: number; done: boolean; round: number }[]>()(rows);
is<{ total: number; done: boolean; first: Sale | null }>()(loops.sum.variables);

// The defaults, and `each`
is<Sale>()(rowOf(sales.loop({ body: (sale) => sale.filter(({ i }) => is<number>()(i)) })));
sales.loop({
  each: { group: ["shop"] },
  initialization: ({ key }) => ({ seen: [key.shop] }),
  body: (group) =>
    group.loop({
      each: { rows: 2 },
      initialization: ({ seen }) => ({ seen: seen.length }),
      body: (pair) =>
        pair.filter(({ key, i, seen }) => [is<{ shop: string }>()(key), is<number>()(i), is<number>()(seen)]),
    }),
  update: ({ seen, key }) => void seen.push(key.shop),
});

// What text declares and gives is not known.
is<Row>()(
  rowOf(
    sales.loop({
      initialization: "x = 1",
      output: "table",
      body: (all) => all.filter(({ x }) => is<unknown>()(x)),
      update: "x += 1",
      condition: "x < 3",
    }),
  ),
);

// A flow from outside comes into the loop by reading one from inside.
sales.loop({
  body: (sale) =>
    range(3)
      .join(sale, { how: "cross" })
      .map({ i: ({ i }) => i }),
});
sales.loop({ body: (sale) => range(3).script(({ sale, i }) => sale.slice(i), { tables: { sale } }) });

// @ts-expect-error: a loop has a body
sales.loop({ each: { rows: 1 } });
// @ts-expect-error: no such column
sales.loop({ each: { group: ["shops"] }, body: (all) => all });
// @ts-expect-error: only groups have a key
sales.loop({ each: { rows: 1 }, body: (all) => all.filter(({ key }) => key) });
// @ts-expect-error: the variable is a number
sales.loop({ initialization: () => ({ i: 0 }), body: (all) => all, update: () => ({ i: "1" }) });
// @ts-expect-error: no such variable to set
sales.loop({ initialization: () => ({ i: 0 }), body: (all) => all, update: () => ({ j: 1 }) });
// @ts-expect-error: no such variable to read
sales.loop({ initialization: () => ({ i: 0 }), body: (all) => all, condition: ({ j }) => j });
// @ts-expect-error: variables end with their loop
sales.loop({ body: (all) => all }).filter(({ i }) => i);
// @ts-expect-error: the result's name is not for the body
sales.loop({ resultAs: "made", body: (all) => all.filter(({ made }) => made) });
// @ts-expect-error: no such option
sales.loop({ body: (all) => all, colect: "last" });

// A plain workflow's snippets need no annotations, and may have them.
const plain: Workflow = {
  operators: {
    start: {
      type: "loopStart",
      input: "numbers",
      initialization: () => ({ i: 0, total: 0 }),
      output: ({ table, i }) => table.slice(is<number>()(i), i + 1),
    },
    large: { type: "filter", input: "start", where: ({ row }) => row.n > 1 },
    double: {
      type: "map",
      input: "large",
      columns: { a: ({ row }) => row.n * 2, b: ({ total }: { total: number }) => total },
    },
    // @ts-expect-error: a table has no such method
    wrong: { type: "script", input: "double", code: ({ table }) => table.iloc(0) },
    end: {
      type: "loopEnd",
      input: ["double"],
      update: ({ total }) => ({ total: total + 1 }),
      maxIterations: null,
    },
  },
};
await run(plain);
