// A large CSV file read and written, beside pandas.
import { strictEqual } from "node:assert";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Table } from "apache-arrow";
import { defineOperator, run } from "../dalsegno.ts";
import { formatNumber } from "../harness/format-number.ts";
import { memoryInUse } from "../harness/memory-in-use.ts";
import { race } from "../harness/race.ts";
import type { Benchmark, Figure } from "../harness/row.ts";
import { sourceOf } from "../tables/source-of.ts";
import { startPandas } from "./pandas.ts";
import { digestOf, pandasDigest, sampleCsv } from "./sample.ts";

async function read(path: string): Promise<Table> {
  return (await run({ operators: { rows: { type: "read", path } } })).outputs["rows"]!;
}

/** The most that is held at any batch, by a run that keeps no rows. */
async function peakWhileReading(path: string, rows: number): Promise<Figure> {
  let [peak, seen] = [0, 0];
  const drain = defineOperator({
    type: "drain",
    open: () => ({
      batch(batch) {
        seen += batch.numRows;
        peak = Math.max(peak, memoryInUse());
      },
    }),
  });
  await run(
    { operators: { rows: { type: "read", path }, end: { type: drain, input: "rows" } } },
    { mode: "pipelined" },
  );
  strictEqual(seen, rows);
  return { name: `${formatNumber(rows)} rows`, unit: "MB", samples: [peak] };
}

export const measure: Benchmark = async ({ quick }) => {
  const rows = quick ? 100_000 : 1_000_000;
  const { path, digest: expected } = await sampleCsv(rows);
  const larger = await peakWhileReading((await sampleCsv(3 * rows)).path, 3 * rows);
  const smaller = await peakWhileReading(path, rows);

  const rules = { rounds: quick ? 1 : 5, unit: "ms" } as const;
  const pandas = startPandas();
  const readCsv = (file: string) => `pandas.read_csv(${JSON.stringify(file)})`;
  const reading = await race(
    {
      subject: {
        name: "dalsegno",
        expected,
        async run() {
          const table = await read(path);
          return () => digestOf(table);
        },
      },
      baseline: {
        name: "pandas.read_csv",
        expected,
        async run() {
          await pandas.evaluate(`(frame := ${readCsv(path)})`);
          return () => pandas.evaluate(pandasDigest("frame"));
        },
      },
    },
    rules,
  );

  const copy = join(dirname(path), "copy.csv");
  const source = { type: sourceOf(await read(path)) };
  // Removed once it is checked, so that no writer passes on another's file.
  const digestOfCopy = () => pandas.evaluate(pandasDigest(readCsv(copy))).finally(() => rmSync(copy));
  const writing = await race(
    {
      subject: {
        name: "dalsegno",
        expected,
        async run() {
          await run({ operators: { source, file: { type: "write", input: "source", path: copy } } });
          return digestOfCopy;
        },
      },
      baseline: {
        name: "DataFrame.to_csv",
        expected,
        async run() {
          await pandas.evaluate(`frame.to_csv(${JSON.stringify(copy)}, index=False)`);
          return digestOfCopy;
        },
      },
    },
    rules,
  );
  pandas.close();
  const file = `a CSV file of ${formatNumber(rows)} rows`;
  return [
    { work: `Reading ${file}`, ...reading, target: { within: 1.2 } },
    { work: `Writing ${file}`, ...writing, target: { faster: 1 } },
    { work: "Memory while reading CSV", subject: larger, baseline: smaller, target: { within: 1.25 } },
  ];
};
