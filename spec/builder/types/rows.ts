import { defineOperator, outputs, range, read, type Row, source, text, type Value, values } from "dalsegno";
import * as v from "valibot";
import { is, rowOf } from "./is.ts";

const sales = values([{ shop: "a", price: 1, note: null as string | null }]);
type Sale = { shop: string; price: number; note: string | null };

// Sources
is<Sale>()(rowOf(sales));
is<Row>()(rowOf(read("a.csv")));
is<Sale>()(rowOf(read<Sale>("a.csv", { delimiter: ";" })));
is<{ n: number }>()(rowOf(range(3)));
is<{ k: number }>()(rowOf(range(3, { column: "k" })));
is<{ line: string }>()(rowOf(text("a")));
// @ts-expect-error: no such option
read("a.csv", { delimter: ";" });

// filter, map
is<Sale>()(rowOf(sales.filter(({ row }) => is<Sale>()(row).price > 1)));
is<{ shop: string; note: string | null; price: string; late: boolean; some: number | null; python: Value }>()(
  rowOf(
    sales.map({
      price: ({ row }) => row.price.toFixed(2),
      late: async ({ row }) => row.price > 1,
      some: ({ row }) => row.note?.length,
      python: "row['price']",
    }),
  ),
);
is<number>()(rowOf(read("a.csv").map({ one: () => 1 })).one);
// @ts-expect-error: no such column
sales.filter(({ row }) => row.prize);
// @ts-expect-error: a column is not there for the others of the same map
sales.map({ a: () => 1, b: ({ row }) => row.a });
// @ts-expect-error: there is no loop around it
sales.map({ a: ({ i }) => i });

// select, sort, union
is<{ shop: string }>()(rowOf(sales.select(["shop"])));
is<{ cost: number }>()(rowOf(sales.select({ cost: "price" })));
is<{ shop: string }>()(rowOf(sales.select(["shop", "price"]).select(["price"], { drop: true })));
is<Sale>()(rowOf(sales.limit(null, { offset: 1 })));
is<{ n: number; ok: boolean }>()(rowOf(range(1).ask({ ok: "boolean" }, { timeout: "1h" })));
is<{ a: Value }>()(rowOf(read("a.csv").select(["a"])));
is<{ b: Value }>()(rowOf(read("a.csv").select({ b: "a" })));
is<Sale>()(rowOf(sales.sort(["shop", { column: "price", descending: true }]).union([sales, sales])));
// @ts-expect-error: no such column
sales.select(["shops"]);
// @ts-expect-error: the column is gone
sales.select(["shop"]).sort("price");
// @ts-expect-error: other columns
sales.union(range(1));

// aggregate
is<{ shop: string; n: number; notes: number; total: number; first: string | null }>()(
  rowOf(
    sales.aggregate({
      by: "shop",
      columns: { n: ["count"], notes: ["count", "note"], total: ["sum", "price"], first: ["min", "note"] },
    }),
  ),
);
is<{ n: number; mean: number | null }>()(
  rowOf(sales.aggregate({ columns: { n: ["count"], mean: ["mean", "price"] } })),
);
// @ts-expect-error: no such function
sales.aggregate({ columns: { n: ["median", "price"] } });
// @ts-expect-error: no such column
sales.aggregate({ by: ["shops"] });

// join
const prices = sales.select(["shop", "price"]);
const shops = values([{ shop: "a", price: "low", town: "b" }]);
is<{ shop: string; price: number; price_right: string; town: string }>()(
  rowOf(prices.join(shops, { on: "shop" })),
);
is<{ shop: string; price: number; price2: string | null; town: string | null }>()(
  rowOf(prices.join(shops, { on: ["shop"], how: "left", suffix: "2" })),
);
is<{ shop: string | null; price: number | null; n: number }>()(
  rowOf(prices.join(range(3), { on: { price: "n" }, how: "right" })),
);
is<Row>()(rowOf(prices.join(read("a.csv"), { on: "shop" })));
// @ts-expect-error: only the right has it
prices.join(shops, { on: "town" });

// script
is<Sale>()(rowOf(sales.script(({ table }) => table.slice(1))));
is<Row>()(rowOf(sales.script("output = table")));
is<{ town: string }>()(
  rowOf(sales.script(({ shops }) => shops.toArray().map(({ town }) => ({ town })), { tables: { shops } })),
);
is<{ total: number }>()(
  rowOf(sales.script(async ({ table }) => (table.numRows > 0 ? { total: [...table][0]!.price } : null))),
);
// @ts-expect-error: no such side input
sales.script(({ towns }) => towns, { tables: { shops } });
// @ts-expect-error: it must return rows
sales.script(() => {});

// Custom operators
const repeat = defineOperator({
  type: "repeat",
  properties: { times: v.number(), label: v.optional(v.string(), "x") },
  open: (properties) => ({
    finish: () => ({ n: is<number>()(properties.times), label: is<string>()(properties.label) }),
  }),
});
is<Row>()(rowOf(sales.pipe(repeat, { times: 2 })));
is<Sale>()(rowOf(source(defineOperator({ type: "none", ports: {}, open: () => ({}) })).typed<Sale>()));
// @ts-expect-error: a property is missing
sales.pipe(repeat);
// @ts-expect-error: a property has the wrong type
sales.pipe(repeat, { times: "2" });

// Results
const several = await outputs({ sales, numbers: range(3) }).start().result;
is<Sale[]>()(several.rows.sales);
is<{ n: number }[]>()(several.rows.numbers);
// @ts-expect-error: no such output
console.log(several.rows.other);

// The check itself bites.
// @ts-expect-error: wider
is<number>()([1].at(0));
// @ts-expect-error: any
is<number>()(JSON.parse("1"));
