// One sheet of a workbook, as rows of cells.
import type { Workbook } from "@borgar/xlsx-convert";
import { excerpt } from "../file-error.ts";
import { numberCell } from "./number-cell.ts";
import type { Sheet, SheetRequest, SheetRow } from "./sheet.ts";

type Worksheet = Workbook["sheets"][number];

export function sheetOf(workbook: Workbook, wanted: SheetRequest["sheet"]): Sheet {
  const warnings: string[] = [];
  const { cells, merges = [] } = choose(workbook.sheets, wanted, warnings);
  const from1904 = workbook.calculationProperties?.epoch === 1904;
  const rows = new Map<number, SheetRow>();
  const errors: string[] = [];
  const formulas: string[] = [];
  const early: string[] = [];
  for (const [address, { v: value, t: type, f: formula, s: style = 0 }] of Object.entries(cells)) {
    if (type === "e") errors.push(`${address} (${String(value)})`);
    else if (value === undefined && formula !== undefined) formulas.push(address);
    if (type === "e" || value === undefined || value === null || value === "") continue;
    const [column, line] = placeOf(address);
    if (!(line <= 2 ** 20)) throw new Error(`it is damaged: no sheet has a cell ${address}.`);
    if (!rows.has(line)) rows.set(line, { line, cells: [] });
    const [text, isText] =
      typeof value === "number"
        ? numberCell(value, workbook.styles?.[style]?.numberFormat, from1904)
        : [String(value), typeof value === "string"];
    if (!from1904 && !isText && /^(0\d|1[0-8])\d\d-/.test(text)) early.push(address);
    rows.get(line)!.cells.push([column, text, isText]);
  }
  if (errors.length > 0) warnings.push(`cells with an error are read as null: ${some(errors)}.`);
  if (formulas.length > 0) {
    warnings.push(
      `formulas without a saved result are read as null: ${some(formulas)}. Open the workbook in a spreadsheet and save it.`,
    );
  }
  if (early.length > 0)
    warnings.push(`Excel has no dates before 1900, and programs differ on them by a day: ${some(early)}.`);
  const tall = merges.filter((range) => new Set(range.match(/\d+/g)).size > 1);
  if (tall.length > 0)
    warnings.push(
      `cells merged over several rows have their value in the first, and nulls below: ${some(tall)}.`,
    );
  return { rows: [...rows.values()].toSorted((a, b) => a.line - b.line), warnings };
}

function choose(sheets: readonly Worksheet[], wanted: SheetRequest["sheet"], warnings: string[]): Worksheet {
  const names = (list: readonly Worksheet[]) => list.map(({ name }) => excerpt(name)).join(", ");
  if (wanted !== undefined) {
    const sheet =
      typeof wanted === "number" ? sheets[wanted - 1] : sheets.find(({ name }) => name === wanted);
    if (!sheet) throw new Error(`"sheet" is ${JSON.stringify(wanted)}, but its sheets are ${names(sheets)}.`);
    return sheet;
  }
  const filled = sheets.filter(({ cells }) => Object.keys(cells).length > 0);
  const sheet = filled.find(({ hidden }) => !hidden) ?? filled[0] ?? sheets[0];
  if (!sheet) throw new Error("it has no sheets.");
  if (filled.length > 1)
    warnings.push(
      `of its sheets ${names(filled)}, only ${excerpt(sheet.name)} is read. Set "sheet" to settle it.`,
    );
  return sheet;
}

/** B3 is column 2 of line 3. */
function placeOf(address: string): [column: number, line: number] {
  let column = 0;
  let at = 0;
  for (; address[at]! >= "A"; at++) column = 26 * column + address.charCodeAt(at) - 64;
  return [column, Number(address.slice(at))];
}

function some(places: readonly string[]): string {
  return places.slice(0, 3).join(", ") + (places.length > 3 ? ` and ${places.length - 3} more` : "");
}
