import { DataType, Type, type Data } from "apache-arrow";
import { fatal } from "../../../actors/fatal.ts";
import { hasBit, validityOf } from "../../tables/column-layout.ts";
import { isJson } from "../../tables/column-types.ts";
import type { Encoding } from "../codec.ts";
import { namingColumn, textCells } from "../json/json-writer.ts";
import { ByteWriter } from "./byte-writer.ts";
import { ONLY_NULLS } from "./csv-record.ts";
import { guarded } from "./formula-guard.ts";
import { quickFigures, quickText } from "./quick-writers.ts";

// Semicolons and tabs are quoted in any file, since a spreadsheet or `read` may take them for the delimiter.
const needsQuotes = /^$|^[ \ufeff]|^```|^sep=| $|["\r\n\t;]/i;
const inferredTypes = new Set([Type.Int, Type.Float, Type.Decimal, Type.Bool, Type.Date, Type.Timestamp]);

export const csvEncoding: Encoding = {
  typed: false,
  createEncoder(schema, options) {
    const { format, header = true, bom = false, delimiter = format === "tsv" ? "\t" : "," } = options;
    const { escapeFormulas = true } = options;
    const quote = (text: string) => `"${text.replaceAll('"', '""')}"`;
    // A bare NA is R's null.
    const field = (text: string) =>
      text.includes(delimiter) || needsQuotes.test(text) || text === "NA" || text === ONLY_NULLS
        ? quote(text)
        : text;
    const safe = (text: string) => field(escapeFormulas ? guarded(text) : text);
    const names = schema.fields.map(({ name }) =>
      /[,|]/.test(name) && safe(name) === name ? quote(name) : safe(name),
    );
    const out = new ByteWriter();
    out.text((bom ? "\ufeff" : "") + (header && names.length > 0 ? `${names.join(delimiter)}\n` : ""));
    const isUsual = /[,;\t|]/.test(delimiter);
    /** The columns that have been written as text, which has no quotes of JSON's. */
    const plainTexts = new Set<number>();

    /** Tells whether the cell has a value. */
    function cellWriter(column: Data, at: number): (row: number) => boolean {
      const { type, offset } = column;
      const { name } = schema.fields[at]!;
      if (isJson(type) && plainTexts.has(at)) {
        throw fatal(
          new Error(
            `column ${JSON.stringify(name)} turns to json, but its earlier rows were written as text. ` +
              'Write JSON Lines, or run with "mode": "materialized".',
          ),
        );
      }
      if (DataType.isUtf8(type) && !isJson(type) && column.nullCount < column.length) plainTexts.add(at);
      const text = textCells(column, options.decimal);
      // The text of a number or a date needs quotes only under an odd delimiter or a decimal comma.
      const bare = inferredTypes.has(type.typeId) && isUsual && options.decimal !== delimiter;
      // Base64 can start with a plus.
      const isText =
        (DataType.isUtf8(type) && !isJson(type)) ||
        DataType.isBinary(type) ||
        DataType.isFixedSizeBinary(type);
      const escape = isText ? safe : bare ? String : field;
      const quick = bare
        ? quickFigures(column, options.decimal ?? ".", out)
        : isUsual && isText
          ? quickText(column, delimiter, out)
          : undefined;
      const validity = validityOf(column);
      const slow = namingColumn(name, (row) => {
        const value = text(row);
        if (value !== null) out.text(escape(value));
        return value !== null;
      });
      return (row) => (quick && (!validity || hasBit(validity, offset + row)) && quick(row)) || slow(row);
    }

    return {
      encode({ data }) {
        if (names.length === 0) throw new Error("its rows have no columns, which CSV cannot show.");
        const cells = data.children.map(cellWriter);
        // A row of nulls would look like a blank line. In a column that is not read as text, "" is null too.
        const spare = data.children.findIndex(
          (column) => inferredTypes.has(column.typeId) && column.nullCount < column.length,
        );
        const filler = spare >= 0 || ONLY_NULLS.includes(delimiter) ? '""' : ONLY_NULLS;
        const nulls = cells.map((_, at) => (at === Math.max(spare, 0) ? filler : "")).join(delimiter);
        for (let row = 0; row < data.length; row++) {
          const start = out.size;
          let hasValues = cells[0]!(row);
          for (let at = 1; at < cells.length; at++) {
            if (isUsual) out.byte(delimiter.charCodeAt(0));
            else out.text(delimiter);
            hasValues = cells[at]!(row) || hasValues;
          }
          if (!hasValues) {
            out.size = start;
            out.text(nulls);
          }
          out.byte(10);
        }
        return out.take();
      },
      finish: () => out.take(),
    };
  },
};
