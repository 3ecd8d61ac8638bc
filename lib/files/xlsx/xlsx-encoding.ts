// Writes one sheet. A cell is a number, a boolean or a date where Excel keeps that exactly, and otherwise text.
import { type Data, DataType, type RecordBatch, type Schema } from "apache-arrow";
import { writeXlsxStream } from "hucre/xlsx";
import { cellReader } from "../../tables/cell-reader.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { conform } from "../../tables/conform.ts";
import type { Encoding } from "../codec.ts";
import { namingColumn, textCells } from "../json/json-writer.ts";
import { MOST_COLUMNS, MOST_LINES } from "./sheet-rows.ts";

type Cell = string | number | boolean | Date | null;

const MOST_CHARACTERS = 32_767;
/** Excel's calendar is wrong before March 1900, and has neither zones nor less than a millisecond. */
const EXCEL_DATE = /^(?!1900-0[12])(19|[2-9]\d)\d\d-\d\d-\d\d(T[\d:]{8}\.\d{3})?$/;

export const xlsxEncoding: Encoding = {
  typed: false,
  createEncoder(schema, { header = true }) {
    const names = schema.fields.map(({ name }) => name);
    if (names.length > MOST_COLUMNS) throw new Error("a sheet holds 16,384 columns. Write CSV or Parquet.");
    // The library pulls its rows, and wants each column's format before the first.
    const batches: RecordBatch[] = [];
    let lines = header ? 1 : 0;
    function* rows(widest: Schema): Generator<Cell[]> {
      if (header) yield names.map(textCell);
      for (const batch of batches) {
        const { data } = conform(batch, widest);
        const cells = data.children.map((column, at) => namingColumn(names[at]!, cellsOf(column)));
        for (let row = 0; row < data.length; row++) yield keptRow(cells.map((cell) => cell(row)));
      }
    }
    return {
      encode(batch) {
        if (names.length === 0) throw new Error("its rows have no columns, which a sheet cannot show.");
        if ((lines += batch.numRows) > MOST_LINES)
          throw new Error("a sheet holds 1,048,576 rows. Write CSV or Parquet.");
        batches.push(batch);
        return "";
      },
      finish() {
        const widest = batches.at(-1)?.schema ?? schema;
        const columns = widest.fields.map(({ name, type }) => ({
          width: Math.min(Math.max(name.length + 2, DataType.isTimestamp(type) ? 20 : 12), 60),
          ...(DataType.isTimestamp(type) && { numFmt: "yyyy-mm-dd hh:mm:ss" }),
        }));
        return writeXlsxStream(rows(widest), {
          name: "Sheet1",
          columns,
          ...(header && { freezePane: { rows: 1 } }),
        });
      },
    };
  },
};

/** Empty text tells a row of nulls from a blank one. */
function keptRow(cells: Cell[]): Cell[] {
  return cells.every((cell) => cell === null) ? [""] : cells;
}

function cellsOf(column: Data): (row: number) => Cell {
  const { type } = column;
  if (DataType.isBool(type)) return cellReader(column) as (row: number) => Cell;
  const isTime = DataType.isDate(type) || DataType.isTimestamp(type);
  const isNumber =
    DataType.isInt(type) || DataType.isDecimal(type) || DataType.isTime(type) || DataType.isDuration(type);
  const texts = textCells(column);
  return (row) => {
    const text = texts(row);
    if (text === null) return null;
    if (DataType.isFloat(type) && Number.isFinite(Number(text))) return Number(text);
    // Excel keeps 15 digits.
    if (isNumber && text.replace(/^[-0.]*|\./g, "").length <= 15) return Number(text);
    if (isTime && EXCEL_DATE.test(text)) return new Date(text.length > 10 ? `${text}Z` : text);
    return textCell(text);
  };
}

/** A text cell is never a formula. The library leaves alone what would be read as an escape, or is no XML. */
function textCell(text: string): string {
  if (text.length > MOST_CHARACTERS)
    throw new ColumnError("a cell holds 32,767 characters. Write CSV or Parquet.");
  return text.replace(
    /_(?=x[\da-fA-F]{4})|[\ufffe\uffff]/g,
    (sign) => `_x${sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );
}
