// The table that the file benchmarks read and write: integers, floats, dates, short text and unique text.
import { mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Table } from "apache-arrow";

export interface Sample {
  /** In a folder of its own, which is removed when the process ends. */
  readonly path: string;
  /** What `digestOf` and `pandasDigest` give for it. */
  readonly digest: readonly number[];
}

const DAY_MS = 86_400_000;
const cities = ["Oslo", "Malmö", "Paris", "Rome", "Springfield"];

export async function sampleCsv(rows: number): Promise<Sample> {
  const folder = mkdtempSync(join(tmpdir(), "dalsegno-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  let seed = 1;
  const below = (end: number) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * end);
  const lines = ["id,quantity,price,day,city,note\n"];
  let [ids, quantities, cents, days, letters] = [0, 0, 0, 0, 0];
  for (let id = 0; id < rows; id++) {
    const [quantity, price, city] = [below(100), below(100_000), cities[below(cities.length)]!];
    const day = new Date(Date.UTC(2020, 0, 1 + below(2000))).toISOString().slice(0, 10);
    const note = `order-${(id * 7919).toString(16).padStart(11, "0")}`;
    lines.push(`${id},${quantity},${(price / 100).toFixed(2)},${day},${city},${note}\n`);
    ids += id;
    quantities += quantity;
    days += Date.parse(day) / DAY_MS;
    cents += price;
    letters += city.length + note.length;
  }
  const path = join(folder, "sample.csv");
  await writeFile(path, lines.join(""));
  return { path, digest: [rows, ids, quantities, cents, days, letters] };
}

export function digestOf(table: Table): number[] {
  const sum = (name: string, weigh: (cell: unknown) => number) =>
    Array.from(table.getChild(name)!, weigh).reduce((total, weight) => total + weight, 0);
  const letters = (name: string) => sum(name, (text) => String(text).length);
  const cents = sum("price", (price) => Math.round(Number(price) * 100));
  const days = sum("day", (day) => Number(day) / DAY_MS);
  return [
    table.numRows,
    sum("id", Number),
    sum("quantity", Number),
    cents,
    days,
    letters("city") + letters("note"),
  ];
}

/** The same in Python, for the DataFrame that the expression gives. */
export function pandasDigest(frame: string): string {
  const days = "(pandas.to_datetime(t.day) - pandas.Timestamp(0)).dt.days.sum()";
  const sums = `t.id.sum(), t.quantity.sum(), (t.price * 100).round().sum(), ${days}, (t.city + t.note).str.len().sum()`;
  return `(lambda t: [int(n) for n in (len(t), ${sums})])(${frame})`;
}
