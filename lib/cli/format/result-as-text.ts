import { DataType, type Field, type RecordBatch } from "apache-arrow";
import { eachOperator } from "../../builder/each-operator.ts";
import type { LoopResult, RunResult, Workflow } from "../../index.ts";
import { rowReader } from "../../tables/row-reader.ts";
import { toJson } from "../../tables/to-json.ts";
import type { Row } from "../../tables/value.ts";
import { blankSecrets } from "../../validation/blank.ts";
import { terminal } from "../terminal.ts";
import { counted, grouped } from "./counted.ts";
import { formatSteps } from "./format-calls.ts";
import { formatFailures } from "./format-failures.ts";
import { formatGrid } from "./format-grid.ts";
import { printable } from "./printable.ts";

const mostRows = 40;
const widestCell = 60;

/** Each output as a table, then each loop with its variables, then each step with its calls. */
export async function* formatResult(result: RunResult, { operators }: Workflow): AsyncIterable<string> {
  const sections: string[] = [];
  for (const id of Object.keys(result.outputs)) sections.push(await formatOutput(id, result.batches(id)));
  // The function of the builder's `each` sees no variables, so that loop's counter means nothing to its author.
  const hidden = Object.values(operators).flatMap(({ type, input }) =>
    type === eachOperator ? [input] : [],
  );
  for (const [id, loop] of Object.entries(result.loops))
    sections.push(formatLoop(id, hidden.includes(id) ? { ...loop, variables: {} } : loop));
  const steps = formatSteps(result.steps);
  if (steps) sections.push(steps);
  yield sections.join("\n");
}

async function formatOutput(id: string, batches: AsyncIterable<RecordBatch>): Promise<string> {
  const { fields, rows, total } = await preview(batches);
  const columns = fields.map(({ name, type }) => ({
    heading: name,
    cells: rows.map((row) => formatCell(row[name])),
    alignRight: DataType.isInt(type) || DataType.isFloat(type) || DataType.isDecimal(type),
  }));
  const grid = await formatGrid(columns, { widestCell, room: terminal.width() });
  const rest = total - rows.length;
  const note = rest > 0 ? `  … and ${counted(rest, "more row")}; --json prints them all\n` : "";
  return `${printable(id)}: ${counted(total, "row")}\n${grid}${note}`;
}

/** Reads a batch at a time, since an output may be larger than memory. */
async function preview(
  batches: AsyncIterable<RecordBatch>,
): Promise<{ fields: Field[]; rows: Row[]; total: number }> {
  let fields: Field[] = [];
  const rows: Row[] = [];
  let total = 0;
  for await (const batch of batches) {
    if (total === 0) fields = batch.schema.fields;
    total += batch.numRows;
    if (rows.length === mostRows) continue;
    const read = rowReader(batch);
    for (let row = 0; row < batch.numRows && rows.length < mostRows; row++) rows.push(read(row));
  }
  return { fields, rows, total };
}

function formatCell(value: unknown): string {
  const json = toJson(value);
  return typeof json === "string" ? json : JSON.stringify(json);
}

function formatLoop(id: string, { iterations, variables, failures = [] }: LoopResult): string {
  const lines = Object.entries(variables).map(([name, value]) => {
    // Text keeps its quotes, since a variable has no column to tell its type by.
    const text = blankSecrets(typeof value === "string" ? JSON.stringify(value) : formatCell(value));
    const shown = text.length > 2 * widestCell ? `${text.slice(0, 2 * widestCell)}…` : text;
    return `  ${printable(`${name} = ${shown}`)}\n`;
  });
  const skipped = failures.length > 0 ? `, ${grouped(failures.length)} skipped` : "";
  return `loop ${printable(id)}: ${counted(iterations, "iteration")}${skipped}\n${formatFailures(failures)}${lines.join("")}`;
}
