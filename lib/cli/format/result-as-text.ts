import { DataType, type Table } from "apache-arrow";
import type { RunResult } from "../../index.ts";
import { rowReader } from "../../tables/row-reader.ts";
import { toJson } from "../../tables/to-json.ts";
import type { Row } from "../../tables/value.ts";
import { terminal } from "../terminal.ts";
import { counted } from "./counted.ts";
import { formatGrid } from "./format-grid.ts";
import { printable } from "./printable.ts";

const mostRows = 40;
const widestCell = 60;

/** Each output as a table, then each loop with its variables. */
export async function* formatResult({ outputs, loops }: RunResult): AsyncIterable<string> {
  const sections = await Promise.all([
    ...Object.entries(outputs).map(([id, table]) => formatOutput(id, table)),
    ...Object.entries(loops).map(([id, loop]) => formatLoop(id, loop)),
  ]);
  yield sections.join("\n");
}

async function formatOutput(id: string, table: Table): Promise<string> {
  const rows = firstRows(table);
  const columns = table.schema.fields.map(({ name, type }) => ({
    heading: name,
    cells: rows.map((row) => formatCell(row[name])),
    alignRight: DataType.isInt(type) || DataType.isFloat(type) || DataType.isDecimal(type),
  }));
  const grid = await formatGrid(columns, { widestCell, room: terminal.width() });
  const rest = table.numRows - rows.length;
  const note = rest > 0 ? `  … and ${counted(rest, "more row")}; --json prints them all\n` : "";
  return `${printable(id)}: ${counted(table.numRows, "row")}\n${grid}${note}`;
}

function firstRows({ batches }: Table): Row[] {
  const rows: Row[] = [];
  for (const batch of batches) {
    const read = rowReader(batch);
    for (let row = 0; row < batch.numRows && rows.length < mostRows; row++) rows.push(read(row));
    if (rows.length === mostRows) break;
  }
  return rows;
}

function formatCell(value: unknown): string {
  const json = toJson(value);
  return typeof json === "string" ? json : JSON.stringify(json);
}

function formatLoop(id: string, { iterations, variables }: RunResult["loops"][string]): string {
  const lines = Object.entries(variables).map(([name, value]) => {
    // Text keeps its quotes, since a variable has no column to tell its type by.
    const text = typeof value === "string" ? JSON.stringify(value) : formatCell(value);
    const shown = text.length > 2 * widestCell ? `${text.slice(0, 2 * widestCell)}…` : text;
    return `  ${printable(`${name} = ${shown}`)}\n`;
  });
  return `loop ${printable(id)}: ${counted(iterations, "iteration")}\n${lines.join("")}`;
}
