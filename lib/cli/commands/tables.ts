import type { Command } from "../command.ts";
import { json } from "../flags/json.ts";
import { terminal } from "../terminal.ts";

export const tables: Command = {
  name: "tables",
  operand: "DIR",
  help: "List a store's Iceberg tables and where they are",
  flags: [json],

  async execute({ operand, flags }) {
    const { listTables } = await import("../../iceberg/list-tables.ts");
    const listing = await listTables(operand);
    if (flags.has(json.name)) return void terminal.out(`${JSON.stringify(listing, null, 2)}\n`);

    const { formatGrid } = await import("../format/format-grid.ts");
    const { counted } = await import("../format/counted.ts");
    const { finished, tables } = listing;
    const grid = await formatGrid([
      { heading: "table", cells: tables.map(({ name }) => name) },
      { heading: "rows", cells: tables.map(({ rows }) => String(rows)), alignRight: true },
      { heading: "metadata", cells: tables.map(({ metadata }) => metadata) },
    ]);
    const heading = `${counted(tables.length, "table")} of ${finished ? "a finished" : "an unfinished"} run`;
    terminal.out(`${heading}\n${tables.length > 0 ? grid : ""}`);
  },
};
