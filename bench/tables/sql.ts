// The relational benchmark's loop, written in `sql` over a table that does not change, beside DuckDB alone.
import { deepStrictEqual } from "node:assert";
import type { Table } from "apache-arrow";
import { run } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import type { Benchmark, Figure, Row } from "../harness/row.ts";
import { duckDbQuery, revenueQuery } from "../peers/duckdb.ts";
import { inAnyOrder, makeSales, type Revenue, revenueOf, type Sales, tableOfSales } from "./sales.ts";
import { sourceOf } from "./source-of.ts";

const ITERATIONS = 10;

/** The milliseconds up to the end of the first iteration, which loads the table, and those of each later one. */
interface Timed {
  readonly first: number;
  readonly later: number;
  readonly rows: unknown;
}

function timed(started: number, ends: readonly number[], rows: unknown): Timed {
  return { first: ends[0]! - started, later: (ends.at(-1)! - ends[0]!) / (ends.length - 1), rows };
}

async function inWorkflow(table: Table, parallel: boolean): Promise<Timed> {
  const ends: number[] = [];
  const started = performance.now();
  const { outputs } = await run({
    language: "javascript",
    operators: {
      sales: { type: sourceOf(table) },
      start: { type: "loopStart", input: "sales", each: { times: ITERATIONS } },
      totals: { type: "sql", input: "start", query: revenueQuery("input"), parallel },
      end: { type: "loopEnd", input: "totals", update: () => void ends.push(performance.now()) },
    },
  });
  return timed(started, ends, outputs["end"]!.toArray());
}

async function alone(sales: Sales, parallel: boolean): Promise<Timed> {
  const ends: number[] = [];
  const rows: Revenue[] = [];
  const started = performance.now();
  const query = await duckDbQuery(sales, parallel ? {} : { threads: "1" });
  for (let i = 0; i < ITERATIONS; i++) {
    rows.push(...(await query(i)));
    ends.push(performance.now());
  }
  return timed(started, ends, rows);
}

export const measure: Benchmark = async ({ quick }) => {
  const count = quick ? 10_000 : 1_000_000;
  const sales = makeSales(count);
  const table = tableOfSales(sales);
  const expected = inAnyOrder(Array.from({ length: ITERATIONS }, (_, i) => revenueOf(sales, i)).flat());
  const entry = (name: string, time: () => Promise<Timed>) => ({ name, time, rounds: [] as Timed[] });
  const entries = [
    entry("dalsegno, sql", () => inWorkflow(table, false)),
    entry("DuckDB on one thread", () => alone(sales, false)),
    entry("dalsegno, parallel sql", () => inWorkflow(table, true)),
    entry("DuckDB", () => alone(sales, true)),
  ];
  // In turns, as `race` has it, which can time only a whole run. The first round is not counted.
  for (let round = -1; round < (quick ? 1 : 7); round++) {
    for (const { name, time, rounds } of round % 2 === 0 ? entries : entries.toReversed()) {
      const result = await time();
      deepStrictEqual(inAnyOrder(result.rows), expected, `${name} gave a wrong result`);
      if (round >= 0) rounds.push(result);
    }
  }
  const pair = (part: "first" | "later", ...places: [number, number]): Pick<Row, "subject" | "baseline"> => {
    const [subject, baseline] = places.map((at): Figure => {
      const { name, rounds } = entries[at]!;
      return { name, unit: "ms", samples: rounds.map((round) => round[part]) };
    });
    return { subject: subject!, baseline: baseline! };
  };
  const work = `A query over ${formatNumber(count)} unchanged rows, per iteration`;
  return [
    { work, ...pair("later", 0, 1), target: { within: 1.3 } },
    { work, ...pair("later", 2, 3), target: { within: 1.3 } },
    { work, ...pair("later", 0, 3) },
    { work: "Its first iteration, which loads the rows", ...pair("first", 0, 1) },
  ];
};
