// Finds the table in a sheet: its header, its columns and its rows.
import type { Warn } from "../codec.ts";
import type { ReadOptions } from "../file-properties.ts";
import { nameColumns } from "../name-columns.ts";
import { findHeader, warnOfTitle } from "../text/find-header.ts";
import { Tally } from "../text/tally.ts";
import { describeTotal, totalIn } from "../text/totals.ts";
import type { Sheet, SheetCell, SheetRow } from "./sheet.ts";

const YEAR_OR_DATE = /^(19|20)\d\d($|-)/;

export interface SheetTable {
  /** By the number of the sheet's column. Those without a name or a value are left out. */
  readonly names: ReadonlyMap<number, string>;
  readonly rows: readonly SheetRow[];
}

export function sheetTable(sheet: Sheet, options: ReadOptions, warn: Warn): SheetTable {
  for (const warning of sheet.warnings) warn(warning);
  const { skip, header: hasHeader = true, blankRows } = options;
  const below = sheet.rows.filter(({ line }) => line > (skip ?? 0));
  const table = skip === undefined && hasHeader ? below.slice(headerOf(below.slice(0, 200), warn)) : below;
  const columns = columnsOf(table);
  if (columns.length === 0) warn("it is empty, so it has no columns.");
  const header = hasHeader ? table.shift() : undefined;
  const names = nameColumns(
    fieldsOf(header, columns).map((name) => name?.trim() ?? null),
    hasHeader ? warn : () => {},
    options.unnamed,
  );

  const rows: SheetRow[] = [];
  const blanks = new Tally();
  let line = (header?.line ?? (table[0]?.line ?? 1) - 1) + 1;
  for (const row of table) {
    if (row.line > line) blanks.add(line, row.line - line);
    if (blankRows === "keep") for (; line < row.line; line++) rows.push({ line, cells: [] });
    rows.push(row);
    line = row.line + 1;
  }
  if (blanks.count > 0 && !blankRows)
    warn(`left out ${blanks.describe("blank row")}. To read such rows as nulls, set "blankRows" to "keep".`);
  const label = totalIn(fieldsOf(rows.at(-1), columns));
  if (label) warn(describeTotal(label, line - 1));
  return { names: new Map(columns.map((column, at) => [column, names[at]!])), rows };
}

function headerOf(sample: readonly SheetRow[], warn: Warn): number {
  const columns = columnsOf(sample);
  const records = sample.map((row) => ({ line: row.line, fields: fieldsOf(row, columns) }));
  const header = findHeader(records) || belowTitle(sample, columns);
  if (header > 0) warnOfTitle(records, header, warn);
  return header;
}

/** A sheet's rows have no length to go by, but a cell alone is no header for a row of labels. */
function belowTitle(sample: readonly SheetRow[], columns: readonly number[]): number {
  const at = sample.findIndex(({ cells }) => cells.length > 1);
  if (at <= 0) return 0;
  const { cells } = sample[at]!;
  // pandas leaves the cell above its index empty, so of two columns only the second has a name.
  if (cells.length === 2 && (columns.length > 2 || sample[0]!.cells[0]![0] !== columns[0])) return 0;
  const isLabel = ([, text, isText]: SheetCell) => isText || (cells.length > 2 && YEAR_OR_DATE.test(text));
  return cells.length >= columns.length - 1 && cells.every(isLabel) ? at : 0;
}

function columnsOf(rows: readonly SheetRow[]): number[] {
  const columns = new Set<number>();
  for (const { cells } of rows) for (const [column] of cells) columns.add(column);
  return [...columns].toSorted((a, b) => a - b);
}

function fieldsOf(row: SheetRow | undefined, columns: readonly number[]): (string | null)[] {
  const texts = new Map(row?.cells.map(([column, text]) => [column, text]));
  return columns.map((column) => texts.get(column) ?? null);
}
