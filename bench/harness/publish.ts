// Keeps the latest rows of each benchmark in results.json, and makes docs/performance.md's table and chart of them.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { benchmarks } from "../benchmarks.ts";
import { drawChart } from "./draw-chart.ts";
import { asMarkdown } from "./format-rows.ts";
import type { Row } from "./row.ts";

interface Result {
  readonly machine: string;
  readonly rows: readonly Row[];
}

const inRepository = (path: string): string => join(import.meta.dirname, "../..", path);
const TABLE = /(?<=<!-- measured -->\n)[^]*(?=<!-- \/measured -->)/;

export async function publish(name: string, result: Result): Promise<void> {
  const [kept, page] = [inRepository("bench/results.json"), inRepository("docs/performance.md")];
  const earlier = existsSync(kept) ? (JSON.parse(readFileSync(kept, "utf8")) as Record<string, Result>) : {};
  const latest = { ...earlier, [name]: result };
  const results = Object.keys(benchmarks).flatMap((each) => latest[each] ?? []);
  const rows = results.flatMap((each) => each.rows);
  const machines = new Set(results.map(({ machine }) => machine));
  const table = `\n${asMarkdown(rows)}\n\n${[...machines].join("\n\n")}\n\n`;

  const rounded = (_: string, value: unknown): unknown =>
    typeof value === "number" ? Number(value.toPrecision(5)) : value;
  await writeFormatted(kept, JSON.stringify(latest, rounded));
  await writeFormatted(
    page,
    readFileSync(page, "utf8").replace(TABLE, () => table),
  );
  writeFileSync(inRepository("docs/images/performance.svg"), drawChart(rows));
}

async function writeFormatted(filepath: string, text: string): Promise<void> {
  writeFileSync(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
}
