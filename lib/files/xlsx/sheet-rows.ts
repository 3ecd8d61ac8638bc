// One sheet of a workbook, as rows of cells, a few at a time.
import type { Warn } from "../codec.ts";
import { type Attributes, damaged, type XmlHandler } from "./archive.ts";
import { CellText } from "./cell-text.ts";
import { numberCell } from "./number-cell.ts";
import type { Sheet, Workbook } from "./open-workbook.ts";

export interface SheetRow {
  /** As Excel numbers it. */
  readonly line: number;
  readonly cells: readonly SheetCell[];
}

/** A number, a boolean or a date is spelt as in a CSV file. */
export type SheetCell = readonly [column: number, text: string, isText: boolean];

export const MOST_LINES = 2 ** 20;
export const MOST_COLUMNS = 2 ** 14;
const MOST_ROW_SIZE = 2 ** 27;

const NOTES = {
  errors: "cells with an error are read as null: %.",
  formulas:
    "formulas without a saved result are read as null: %. Open the workbook in a spreadsheet and save it.",
  early: "Excel has no dates before 1900, and programs differ on them by a day: %.",
  merged: "cells merged over several rows have their value in the first, and nulls below: %.",
};

/** From top to bottom: those with a value, and rows of nulls. */
export async function* sheetRows(
  workbook: Workbook,
  sheet: Sheet,
  warn: Warn = () => {},
): AsyncGenerator<SheetRow[]> {
  const parser = new SheetParser(workbook);
  for await (const _ of workbook.archive.parseInSteps(sheet.path, parser))
    if (parser.rows.length > 0) yield parser.rows.splice(0);
  for (const [note, { first, count }] of parser.notes)
    warn(NOTES[note].replace("%", () => first.join(", ") + (count > 3 ? ` and ${count - 3} more` : "")));
}

class SheetParser implements XmlHandler {
  readonly rows: SheetRow[] = [];
  readonly notes = new Map<keyof typeof NOTES, { first: string[]; count: number }>();
  readonly #value = new CellText();
  #cells: SheetCell[] = [];
  #size = 0;
  #line = 0;
  #column = 0;
  /** Empty inline text is how pandas and `write` mark a row of nulls. Spreadsheets put none in a blank row. */
  #hasInlineText = false;
  #cell: Attributes = {};
  #hasFormula = false;

  constructor(readonly workbook: Workbook) {}

  /** A row or a cell that does not say where it is follows the one before. */
  open(name: string, attributes: Attributes): void {
    if (name === "c") {
      this.#column = after(this.#column, attributes["r"], columnOf, MOST_COLUMNS);
      this.#cell = attributes;
      this.#hasFormula = false;
      this.#value.take();
    } else if (name === "row") {
      this.#line = after(this.#line, attributes["r"], Number, MOST_LINES);
      this.#column = this.#size = 0;
      this.#hasInlineText = false;
    } else if (name === "f") this.#hasFormula = true;
    else if (name === "mergeCell" && new Set(attributes["ref"]?.match(/\d+/g)).size > 1)
      this.#note("merged", attributes["ref"]!);
    this.#value.open(name);
  }

  text(text: string): void {
    this.#value.add(text);
  }

  close(name: string): void {
    this.#value.close(name);
    if (name === "c") this.#endCell();
    if (name !== "row" || (this.#cells.length === 0 && !this.#hasInlineText)) return;
    this.rows.push({ line: this.#line, cells: this.#cells });
    this.#cells = [];
  }

  #endCell(): void {
    const { t: type = "n" } = this.#cell;
    const isEmptyText = this.#value.hasValue && type === "str";
    const value = this.#value.take();
    if (type === "e") return this.#note("errors", `${this.#address()} (${value})`);
    this.#hasInlineText ||= type === "inlineStr";
    if (value === "")
      return this.#hasFormula && !isEmptyText ? this.#note("formulas", this.#address()) : undefined;
    const [text, isText] = this.#read(type, value);
    if ((this.#size += text.length) > MOST_ROW_SIZE)
      throw new Error(`row ${this.#line} is over 128 MiB long.`);
    if (text !== "") this.#cells.push([this.#column, text, isText]);
  }

  #read(type: string, value: string): [text: string, isText: boolean] {
    const { texts, formats, from1904 } = this.workbook;
    if (type === "b") return [String(value === "1" || value === "true"), false];
    if (type === "d") return [value, false];
    if (type !== "n" && type !== "s") return [value, true];
    const number = Number(value);
    if (type === "s" ? texts[number] === undefined : Number.isNaN(number))
      throw damaged(`${this.#address()} has no value`);
    if (type === "s") return [texts[number]!, true];
    const cell = numberCell(number, formats[Number(this.#cell["s"] ?? 0)], from1904);
    if (!from1904 && !cell[1] && /^(0\d|1[0-8])\d\d-/.test(cell[0])) this.#note("early", this.#address());
    return cell;
  }

  #address(): string {
    return this.#cell["r"] ?? `row ${this.#line}, column ${this.#column}`;
  }

  #note(note: keyof typeof NOTES, place: string): void {
    const places = this.notes.get(note) ?? { first: [], count: 0 };
    if (++places.count <= 3) places.first.push(place);
    this.notes.set(note, places);
  }
}

function after(
  last: number,
  address: string | undefined,
  read: (address: string) => number,
  most: number,
): number {
  const next = address === undefined ? last + 1 : read(address);
  if (next > last && next <= most) return next;
  throw damaged(`${address ?? "a cell"} is out of order, or beyond the end of a sheet`);
}

/** B3 is in column 2. */
function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address[at]! >= "A"; at++) column = 26 * column + (address.charCodeAt(at) & 31);
  return column;
}
