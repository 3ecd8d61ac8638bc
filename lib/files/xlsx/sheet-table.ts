// Finds the table in a sheet: its header, its columns and its rows.
import type { Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { nameColumns } from "../name-columns.ts";
import { findHeader, warnOfTitle } from "../text/find-header.ts";
import { Tally } from "../text/tally.ts";
import { describeTotal, totalIn } from "../text/totals.ts";
import type { Sheet, Workbook } from "./open-workbook.ts";
import { MOST_LINES, type SheetCell, type SheetRow, sheetRows } from "./sheet-rows.ts";

const YEAR_OR_DATE = /^(19|20)\d\d($|-)/;

const SAMPLE_ROWS = 200;

export interface SheetTable {
  readonly sheet: Sheet;
  /** By the number of the sheet's column. Those without a name or a value are left out. */
  readonly names: ReadonlyMap<number, string>;
  /** The line before its first row. */
  readonly above: number;
}

/** Goes through the whole sheet, since a column may have its first value anywhere. */
export async function sheetTable(workbook: Workbook, options: ReadOptions, warn: Warn): Promise<SheetTable> {
  const sheet = await chooseSheet(workbook, options.sheet, warn);
  const { skip, header: hasHeader = true } = options;
  const sample: SheetRow[] = [];
  const later = new Set<number>();
  for await (const rows of sheetRows(workbook, sheet, warn)) {
    for (const row of rows) {
      if (sample.length === SAMPLE_ROWS) for (const [column] of row.cells) later.add(column);
      else if (row.line > (skip ?? 0) && (row.cells.length > 0 || !hasHeader)) sample.push(row);
    }
  }
  const top = sample.slice(skip === undefined && hasHeader ? headerOf(sample, warn) : 0);
  const columns = columnsOf(top, later);
  if (columns.length === 0) warn("it is empty, so it has no columns.");
  const header = hasHeader ? top[0] : undefined;
  const names = nameColumns(
    fieldsOf(header, columns).map((name) => name?.trim() ?? null),
    hasHeader ? warn : () => {},
    options.unnamed,
  );
  const above = header?.line ?? (top[0]?.line ?? MOST_LINES + 1) - 1;
  return { sheet, names: new Map(columns.map((column, at) => [column, names[at]!])), above };
}

export async function* tableRows(
  workbook: Workbook,
  { sheet, above }: SheetTable,
  { blankRows }: ReadOptions,
  warn: Warn,
): AsyncGenerator<SheetRow[]> {
  const blanks = new Tally();
  let last: SheetRow = { line: above, cells: [] };
  for await (const found of sheetRows(workbook, sheet)) {
    const rows: SheetRow[] = [];
    for (const row of found.filter(({ line }) => line > above)) {
      if (row.line > last.line + 1) blanks.add(last.line + 1, row.line - last.line - 1);
      if (blankRows === "keep")
        for (let line = last.line + 1; line < row.line; line++) rows.push({ line, cells: [] });
      rows.push((last = row));
    }
    yield rows;
  }
  if (blanks.count > 0 && !blankRows)
    warn(`left out ${blanks.describe("blank row")}. To read such rows as nulls, set "blankRows" to "keep".`);
  const label = totalIn(last.cells.map(([, text]) => text));
  if (label) warn(describeTotal(label, last.line));
}

async function chooseSheet(workbook: Workbook, wanted: ReadOptions["sheet"], warn: Warn): Promise<Sheet> {
  const { sheets } = workbook;
  const names = (list: readonly Sheet[]) => list.map(({ name }) => excerpt(name)).join(", ");
  if (wanted !== undefined) {
    const sheet =
      typeof wanted === "number" ? sheets[wanted - 1] : sheets.find(({ name }) => name === wanted);
    if (!sheet) throw new Error(`"sheet" is ${JSON.stringify(wanted)}, but its sheets are ${names(sheets)}.`);
    return sheet;
  }
  const filled: Sheet[] = [];
  for (const sheet of sheets) {
    const rows = sheetRows(workbook, sheet);
    if (!(await rows.next()).done) filled.push(sheet);
    await rows.return(undefined);
  }
  const sheet = filled.find(({ isHidden }) => !isHidden) ?? filled[0] ?? sheets[0];
  if (!sheet) throw new Error("it has no sheets.");
  if (filled.length > 1)
    warn(`of its sheets ${names(filled)}, only ${excerpt(sheet.name)} is read. Set "sheet" to settle it.`);
  return sheet;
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

function columnsOf(rows: readonly SheetRow[], others: Iterable<number> = []): number[] {
  const columns = new Set(others);
  for (const { cells } of rows) for (const [column] of cells) columns.add(column);
  return [...columns].toSorted((a, b) => a - b);
}

function fieldsOf(row: SheetRow | undefined, columns: readonly number[]): (string | null)[] {
  const texts = new Map(row?.cells.map(([column, text]) => [column, text]));
  return columns.map((column) => texts.get(column) ?? null);
}
