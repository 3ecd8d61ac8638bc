// Filter, map and aggregate inside a loop. The filter reads the loop's counter, so no iteration repeats another.
import type { Table } from "apache-arrow";
import type { Workflow } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { raceApart } from "../harness/race-apart.ts";
import type { Contender } from "../harness/race.ts";
import type { Benchmark } from "../harness/row.ts";
import { timedWorkflow } from "../harness/timed-workflow.ts";
import { inAnyOrder, makeSales, type Revenue, revenueOf, type Sales, tableOfSales } from "./sales.ts";
import { sourceOf } from "./source-of.ts";

const ITERATIONS = 5;

type Scope = { row: { quantity: number; price: number }; i: number };

const forms = {
  text: { where: "row.quantity > i", amount: "row.quantity * row.price" },
  functions: {
    where: ({ row, i }: Scope) => row.quantity > i,
    amount: ({ row }: Scope) => row.quantity * row.price,
  },
};

function workflowFor(table: Table, { where, amount }: (typeof forms)[keyof typeof forms]): Workflow {
  return {
    language: "javascript",
    operators: {
      sales: { type: sourceOf(table) },
      start: { type: "loopStart", input: "sales", each: { times: ITERATIONS } },
      large: { type: "filter", input: "start", where },
      priced: { type: "map", input: "large", columns: { amount } },
      totals: { type: "aggregate", input: "priced", by: ["shop"], columns: { revenue: ["sum", "amount"] } },
      end: { type: "loopEnd", input: "totals" },
    },
  };
}

function inLoop(query: (least: number) => Revenue[] | Promise<Revenue[]>): Contender["run"] {
  return async () => {
    const rows: Revenue[] = [];
    for (let i = 0; i < ITERATIONS; i++) rows.push(...(await query(i)));
    return () => rows;
  };
}

const entry =
  (name: string, make: (sales: Sales) => Contender["run"] | Promise<Contender["run"]>) =>
  async (count: number): Promise<Contender> => {
    const sales = makeSales(count);
    const run = await make(sales);
    return {
      name,
      expected: inAnyOrder(Array.from({ length: ITERATIONS }, (_, i) => revenueOf(sales, i)).flat()),
      per: ITERATIONS,
      async run() {
        const read = await run();
        return () => inAnyOrder(read());
      },
    };
  };

export const contenders = {
  text: entry("dalsegno, text", (sales) => timedWorkflow(workflowFor(tableOfSales(sales), forms.text))),
  arquero: entry("Arquero", async (sales) =>
    inLoop((await import("../peers/arquero.ts")).arqueroQuery(sales)),
  ),
  functions: entry("dalsegno, functions", (sales) =>
    timedWorkflow(workflowFor(tableOfSales(sales), forms.functions)),
  ),
  duckDb: entry("DuckDB", async (sales) =>
    inLoop(await (await import("../peers/duckdb.ts")).duckDbQuery(sales)),
  ),
};

export const measure: Benchmark = async ({ quick }) => {
  const count = quick ? 10_000 : 1_000_000;
  const { text, functions, arquero, duckDb } = await raceApart(import.meta.url, contenders, count, {
    rounds: quick ? 1 : 3,
    warmUpMs: quick ? 0 : 500,
    unit: "ms",
  });
  const work = `Filter, map and aggregate over ${formatNumber(count)} rows`;
  return [
    { work, charted: true, subject: text, baseline: arquero, target: { faster: 1 } },
    { work, charted: true, subject: functions, baseline: arquero, target: { faster: 1 } },
    { work, charted: true, subject: text, baseline: duckDb },
  ];
};
