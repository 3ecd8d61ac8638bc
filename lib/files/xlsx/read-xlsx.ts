// Reads one sheet of Excel workbooks. Its cells get their column's type as the fields of a CSV file would.
import type { RecordBatch } from "apache-arrow";
import type { ByteSource } from "../byte-source.ts";
import type { Rows, TextReader, Warn } from "../codec.ts";
import type { ReadOptions } from "../file-properties.ts";
import { BatchBuilder } from "../text/batch-builder.ts";
import type { Reading } from "../text/candidate.ts";
import { checkHeader } from "../text/check-header.ts";
import { ColumnProfile } from "../text/column-profile.ts";
import { ColumnsByName } from "../text/columns-by-name.ts";
import { StoredColumn } from "../text/stored-column.ts";
import { openWorkbook } from "./open-workbook.ts";
import { type SheetTable, sheetTable, tableRows } from "./sheet-table.ts";

/** A workbook does not tell its country, so text such as 1.234 is in as much doubt as beside semicolons. */
const DELIMITER = ";";

export function xlsxReader(options: ReadOptions): TextReader {
  return new XlsxReader(options);
}

class XlsxReader implements TextReader {
  readonly #columns = new ColumnsByName<ColumnProfile>();
  readonly #readings = new Map<string, Reading>();
  readonly #nulls: ReadonlySet<string>;

  constructor(readonly options: ReadOptions) {
    this.#nulls = new Set(options.nulls);
  }

  async survey(source: ByteSource, warn: Warn, file?: string): Promise<Rows> {
    const workbook = await openWorkbook(source);
    const table = await sheetTable(workbook, this.options, warn);
    const columns = new Map(Array.from(table.names, ([at, name]) => [at, this.#column(name, file)]));
    for await (const rows of tableRows(workbook, table, this.options, warn)) {
      for (const { line, cells } of rows)
        for (const [at, text, isText] of cells)
          if (!this.#nulls.has(text)) columns.get(at)!.observe(text, line, !isText);
    }
    if (this.options.header === undefined) checkHeader([...columns.values()], warn);
    for (const profile of columns.values()) profile.checkDeclared();
    this.#columns.noteHeader(file, [...table.names.values()]);
    // A closure would hold on to the workbook's texts.
    return this.#rows.bind(this, table);
  }

  settle(warn: Warn): void {
    this.#columns.check(this.options, warn);
    const proven = new Set(Array.from(this.#columns.values(), (profile) => profile.proves(DELIMITER)));
    for (const [name, profile] of this.#columns)
      this.#readings.set(name, profile.settle({ proven, delimiter: DELIMITER }, warn));
  }

  #column(name: string, file: string | undefined): ColumnProfile {
    const profile = this.#columns.get(name) ?? new ColumnProfile(name, this.options);
    profile.file = file;
    this.#columns.set(name, profile);
    return profile;
  }

  async *#rows(table: SheetTable, source: ByteSource): AsyncGenerator<RecordBatch> {
    const columns = new Map(
      Array.from(this.#readings, ([name, reading]) => [name, new StoredColumn(reading)]),
    );
    const builder = new BatchBuilder(columns);
    for await (const rows of tableRows(await openWorkbook(source), table, this.options, () => {})) {
      for (const { cells } of rows) {
        let size = 0;
        for (const [at, text, isText] of cells) {
          const column = columns.get(table.names.get(at)!)!;
          const spelt = !isText && column.reading.mark === "," ? text.replace(".", ",") : text;
          if (!this.#nulls.has(text)) column.put(builder.row, spelt);
          size += text.length;
        }
        if (builder.endRow(size)) yield builder.take();
      }
    }
    yield* builder.finish();
  }
}
