import type { Plan } from "../../index.ts";
import { counted } from "./counted.ts";
import { formatGrid } from "./format-grid.ts";

export async function formatPlan({ mode, regions, links, loops }: Plan): Promise<string> {
  const sections = await Promise.all([
    section("region", regions, {
      region: ({ id }) => id,
      operators: ({ operators }) => operators.join(", "),
      "inside loops": ({ loops }) => loops.join(" > "),
    }),
    section("link", links, {
      from: ({ from }) => from,
      to: ({ to }) => to,
      kind: ({ materialized }) => (materialized ? "materialized" : "pipelined"),
    }),
    section("loop", loops, { start: ({ start }) => start, end: ({ end }) => end }),
  ]);
  return [`mode: ${mode}\n`, ...sections].join("\n");
}

async function section<Item>(
  noun: string,
  items: readonly Item[],
  cellOf: Record<string, (item: Item) => string>,
): Promise<string> {
  const columns = Object.entries(cellOf)
    .map(([heading, cell]) => ({ heading, cells: items.map(cell) }))
    .filter(({ cells }) => cells.some(Boolean));
  return `${counted(items.length, noun)}\n${await formatGrid(columns)}`;
}
