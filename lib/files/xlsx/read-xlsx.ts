// Reads one sheet of Excel workbooks. Its cells get their column's type as the fields of a CSV file would.
import { DataType, type RecordBatch } from "apache-arrow";
import type { ByteSource } from "../byte-source.ts";
import type { Rows, TextReader, Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { BatchBuilder } from "../text/batch-builder.ts";
import type { Reading } from "../text/candidate.ts";
import { checkHeader } from "../text/check-header.ts";
import { heedCancel } from "../text/chunks-of.ts";
import { ColumnProfile } from "../text/column-profile.ts";
import { ColumnsByName } from "../text/columns-by-name.ts";
import { textReading } from "../text/declared-candidate.ts";
import { StoredColumn } from "../text/stored-column.ts";
import { loadSheet } from "./load-sheet.ts";
import { type SheetTable, sheetTable } from "./sheet-table.ts";

interface Column {
  readonly profile: ColumnProfile;
  /** The first cell that is stored as text, and whether any is not. */
  text?: string;
  hasOthers?: boolean;
  /** Whether some text is like 1.234, where the mark may group thousands. */
  isInDoubt?: boolean;
}

/** Opening a workbook is slow, so tables are kept for the second pass until they have this many cells. */
const mostCellsKept = 2 ** 20;

export function xlsxReader(options: ReadOptions): TextReader {
  return new XlsxReader(options);
}

class XlsxReader implements TextReader {
  readonly #columns = new ColumnsByName<Column>();
  readonly #readings = new Map<string, Reading>();
  readonly #nulls: ReadonlySet<string>;
  #cellsKept = 0;

  constructor(readonly options: ReadOptions) {
    this.#nulls = new Set(options.nulls);
  }

  async survey(source: ByteSource, warn: Warn, file?: string): Promise<Rows> {
    const table = await this.#tableOf(source, warn);
    const columns = new Map(Array.from(table.names, ([at, name]) => [at, this.#column(name, file)]));
    for (const [row, { line, cells }] of table.rows.entries()) {
      if (row % 4096 === 4095) await heedCancel(source);
      for (const [at, text, isText] of cells) {
        if (this.#nulls.has(text)) continue;
        const column = columns.get(at)!;
        column.profile.observe(text, line);
        if (isText) column.text ??= text;
        else column.hasOthers = true;
        column.isInDoubt ||= isText && /^-?[1-9]\d{0,2}\.\d{3}$/.test(text);
      }
    }
    const profiles = Array.from(columns.values(), ({ profile }) => profile);
    if (this.options.header === undefined) checkHeader(profiles, warn);
    for (const profile of profiles) profile.checkDeclared();
    this.#columns.noteHeader(file, [...table.names.values()]);
    const kept = this.#cellsKept > mostCellsKept ? undefined : table;
    this.#cellsKept += table.rows.length * columns.size;
    return this.#rows.bind(this, kept);
  }

  settle(warn: Warn): void {
    this.#columns.check(this.options, warn);
    for (const [name, column] of this.#columns) this.#readings.set(name, readingOf(column, warn));
  }

  async #tableOf(source: ByteSource, warn: Warn): Promise<SheetTable> {
    return sheetTable(await loadSheet(source, this.options.sheet), this.options, warn);
  }

  #column(name: string, file: string | undefined): Column {
    const column = this.#columns.get(name) ?? {
      profile: new ColumnProfile(name, { ...this.options, decimal: "." }),
    };
    column.profile.file = file;
    this.#columns.set(name, column);
    return column;
  }

  async *#rows(kept: SheetTable | undefined, source: ByteSource): AsyncGenerator<RecordBatch> {
    const { names, rows } = kept ?? (await this.#tableOf(source, () => {}));
    const columns = new Map(
      Array.from(this.#readings, ([name, reading]) => [name, new StoredColumn(reading)]),
    );
    const builder = new BatchBuilder(columns);
    for (const { cells } of rows) {
      let size = 0;
      for (const [at, text] of cells) {
        if (!this.#nulls.has(text)) columns.get(names.get(at)!)!.put(builder.row, text);
        size += text.length;
      }
      if (!builder.endRow(size)) continue;
      yield builder.take();
      await heedCancel(source);
    }
    yield* builder.finish();
  }
}

/** Text is read as a date if it is one, but as a number only among numbers: it may be a code. */
function readingOf({ profile, text, hasOthers, isInDoubt }: Column, warn: Warn): Reading {
  let hasWarned = false;
  const reading = profile.settle({ proven: new Set() }, (warning) => {
    hasWarned = true;
    warn(warning);
  });
  if (text === undefined || profile.isDeclared || hasWarned) return reading;
  const isDate = DataType.isDate(reading.type) || DataType.isTimestamp(reading.type);
  if (isDate || (reading === textReading && !hasOthers)) return reading;
  const staysText = reading === textReading || !hasOthers || isInDoubt;
  const outcome = staysText ? "so it is read as text" : "which is read like its other values";
  warn(
    `column ${excerpt(profile.name)} has text such as ${excerpt(text)}, ${outcome}. Set "types" to settle it.`,
  );
  return staysText ? textReading : reading;
}
