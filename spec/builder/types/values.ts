import { type Day, type Flow, input, outputs, range, read, type Row, tableOf, values } from "dalsegno";
import { is, rowOf } from "./is.ts";

const sales = values([{ shop: "a", price: 1 }]);
type Sale = { shop: string; price: number };

// Failing and slow work
sales.map(
  { n: ({ attempt, signal }) => [is<number>()(attempt), is<AbortSignal>()(signal)] },
  { retry: { attempts: 3, delay: "250ms" }, timeout: 500, rate: { count: 5, per: "1s" } },
);
sales.loop({
  initialization: () => ({ signal: "buy" }),
  body: (all) => all.filter(({ signal }) => is<string>()(signal)),
});
const skipping = sales.loop({
  each: { rows: 1 },
  body: (sale) => sale.select(["shop"]),
  onError: "skip",
  maxFailures: 2,
});
is<{ shop: string }>()(rowOf(skipping));
is<{
  shop: string;
  price: number;
  failed_iteration: number;
  failed_operator: string;
  failed_message: string;
}>()(rowOf(skipping.failures()));
// @ts-expect-error: this loop skips nothing
sales.loop({ body: (all) => all }).failures();
// @ts-expect-error: no such unit
sales.limit(1, { timeout: "5 seconds" });
// @ts-expect-error: a loop is not retried
sales.loop({ body: (all) => all, retry: 3 });

// Parameters
const priced = sales.parameters({
  most: { type: "integer", default: 3 },
  since: { type: "date" },
  cursor: { type: "text", default: null },
});
priced.filter(({ most, since, cursor }) => [
  is<number>()(most),
  is<Day>()(since),
  is<string | null>()(cursor),
]);
priced.loop({
  each: { window: { variable: "most" }, step: 2 },
  body: (some) => some.limit({ variable: "i" }).filter(({ most }) => is<number>()(most)),
});
await priced.run({ parameters: { since: "2026-01-01" } });
await outputs({ priced, sales }).run({ parameters: { most: 1 } });
read({ variable: "file" }, { skip: { variable: "lines" } }).join(range({ variable: "n" }), { how: "cross" });
export const general: Flow<Sale> = priced;
// @ts-expect-error: the default has another type
sales.parameters({ most: { type: "integer", default: "3" } });
// @ts-expect-error: no such parameter
await priced.run({ parameters: { mots: 1 } });
// @ts-expect-error: it is a number
await outputs({ priced }).run({ parameters: { most: "1" } });

// Rows from the caller, a row as a variable, and answers
is<Sale>()(rowOf(input<Sale>("sales")));
is<Row>()(rowOf(values(tableOf([]))));
sales.loop({
  each: { row: "sale" },
  body: (one) => one.filter(({ sale, i }) => [is<Sale>()(sale), is<number>()(i)]),
});
is<{ shop: string; price: number; approved: boolean }>()(rowOf(sales.ask({ approved: "boolean" })));
// @ts-expect-error: no such type
sales.ask({ approved: "bool" });

// Streams
for await (const { table } of skipping.start().stream({ ordered: false }))
  is<{ shop: string }[]>()(table.toArray());
for await (const { iteration } of skipping.start().stream("loopEnd")) is<number>()(iteration);
