// Reads CSV and TSV in two passes: one to give each column a type that fits all its rows, one to build batches.
import { DataType, type RecordBatch } from "apache-arrow";
import type { ByteSource } from "../byte-source.ts";
import type { Rows, TextReader, Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { nameColumns } from "../name-columns.ts";
import { BatchBuilder } from "../text/batch-builder.ts";
import { checkHeader } from "../text/check-header.ts";
import { heedCancel } from "../text/chunks-of.ts";
import { ColumnsByName } from "../text/columns-by-name.ts";
import { concatBytes, encodingOf, utf8Of } from "../text/decode-text.ts";
import { CsvColumn, isBareNa } from "./csv-column.ts";
import { NULL } from "./csv-record.ts";
import { CsvRows } from "./csv-rows.ts";
import { detectLayout, type Layout, type Sample } from "./detect-layout.ts";
import { fieldColumn, type FieldColumn } from "./field-columns.ts";
import { maxRecordSize } from "./record-splitter.ts";

/** What the first pass has found out about one file. */
interface Survey {
  readonly encoding: string;
  readonly layout: Layout;
  readonly names: readonly string[];
}

const sampleSize = 2 ** 17;

export function csvReader(options: ReadOptions): TextReader {
  return new CsvReader(options);
}

class CsvReader implements TextReader {
  readonly #columns = new ColumnsByName<CsvColumn>();
  /** The first file with each. */
  readonly #delimiters = new Map<string, string | undefined>();

  constructor(readonly options: ReadOptions) {}

  async survey(source: ByteSource, warn: Warn, file?: string): Promise<Rows> {
    const { options } = this;
    const encoding = await encodingOf(source, options.encoding);
    const layout = detectLayout(await sampleOf(utf8Of(source, encoding)), options, warn);
    const rows = new CsvRows(layout, options);
    let columns: CsvColumn[] | undefined;
    const columnsOfFile = () => (columns ??= this.#columnsFor(rows, file));
    let reach = 0;
    for await (const _ of fed(rows, utf8Of(source, encoding))) reach = observe(rows, columnsOfFile, reach);
    rows.report(warn);

    // A delimiter at the end of every line makes no column.
    const { header } = rows;
    const width = Math.max(reach, header.findLastIndex((name) => name) + 1) || 1;
    const kept = columnsOfFile().slice(0, options.header === false ? undefined : width);
    const profiles = kept.map(({ profile }) => profile);
    const names = profiles.map(({ name }) => name);
    if (names.length === 0) warn("it is empty, so it has no columns.");
    if (options.header !== false) nameColumns(header.slice(0, names.length), warn, options.unnamed);
    if (options.header === undefined) checkHeader(profiles, warn);
    for (const profile of profiles) profile.checkDeclared();
    for (const column of kept) this.#columns.set(column.profile.name, column);
    this.#columns.noteHeader(file, names);
    if (names.length > 0 && !this.#delimiters.has(layout.delimiter))
      this.#delimiters.set(layout.delimiter, file);
    return (again) => this.#rows(again, { encoding, layout, names });
  }

  settle(warn: Warn): void {
    this.#columns.check(this.options, warn);
    const columns = [...this.#columns.values()];
    // Beside semicolons, 1.234 is in most doubt, so they speak for files that differ.
    const delimiter = this.#delimiters.has(";") ? ";" : [...this.#delimiters.keys()][0];
    const evidence = { delimiter, proven: new Set(columns.map(({ profile }) => profile.proves(delimiter))) };
    for (const column of columns) column.settle(evidence, warn);
    this.#requireOneMark(columns);
    const asNull = columns.filter(({ naIsNull }) => naIsNull);
    if (asNull.length === 0) return;
    const asText = columns.filter(({ hasNa, naIsNull }) => hasNa && !naIsNull);
    const but = asText.length > 0 ? `, but as text in ${listOf(asText)}` : "";
    warn(`NA is read as null in ${listOf(asNull)}${but}. Set "nulls" to ["NA"] or [] to settle it.`);
  }

  /** Files with unlike delimiters may come from places with unlike decimal marks. */
  #requireOneMark(columns: readonly CsvColumn[]): void {
    const [one, other] = this.#delimiters.values();
    const fractions = columns.filter(
      ({ reading: { type } }) => DataType.isFloat(type) || DataType.isDecimal(type),
    );
    if (other === undefined || this.options.decimal || fractions.length === 0) return;
    throw new Error(
      `"${one}" and "${other}" have different delimiters, and may have different decimal marks in ${listOf(fractions)}. Set "decimal", or read them apart.`,
    );
  }

  #columnsFor({ header, isHeaderQuoted }: CsvRows, file: string | undefined): CsvColumn[] {
    return nameColumns(header, () => {}, this.options.unnamed).map((name) => {
      const column = this.#columns.get(name) ?? new CsvColumn(name, this.options);
      column.profile.file = file;
      column.isQuoted &&= isHeaderQuoted;
      return column;
    });
  }

  async *#rows(source: ByteSource, { encoding, layout, names }: Survey): AsyncGenerator<RecordBatch> {
    const all = new Map(Array.from(this.#columns, ([name, { reading }]) => [name, fieldColumn(reading)]));
    const builder = new BatchBuilder(all);
    const columns = names.map((name) => all.get(name)!);
    const naIsNull = names.map((name) => this.#columns.get(name)!.naIsNull);
    const rows = new CsvRows(layout, this.options);
    for await (const _ of fed(rows, utf8Of(source, encoding))) {
      while (fill(builder, rows, columns, naIsNull)) {
        yield builder.take();
        await heedCancel(source);
      }
    }
    yield* builder.finish();
  }
}

/** Stops for the caller to take the rows after each chunk, and after the end. */
async function* fed(rows: CsvRows, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<void> {
  for await (const chunk of chunks) yield rows.feed(chunk, false);
  yield rows.feed(new Uint8Array(0), true);
}

/** Gives how many columns there are up to the last that has had a value. */
function observe(rows: CsvRows, columnsOfFile: () => readonly CsvColumn[], reachSoFar: number): number {
  let reach = reachSoFar;
  for (let record; (record = rows.next());) {
    const columns = columnsOfFile();
    for (let at = 0; at < record.width; at++) if (record.kinds[at] !== NULL) columns[at]!.observe(record, at);
    if (record.width > reach) reach = Math.max(reach, record.reach());
  }
  return reach;
}

/** Tells whether it stopped because the batch is full. */
function fill(
  builder: BatchBuilder,
  rows: CsvRows,
  columns: readonly FieldColumn[],
  naIsNull: readonly boolean[],
): boolean {
  const unguards = rows.options.escapeFormulas !== false;
  for (let record; (record = rows.next());) {
    const { bytes, starts, ends, kinds } = record;
    const width = Math.min(record.width, columns.length);
    for (let at = 0; at < width; at++) {
      if (kinds[at] === NULL || (naIsNull[at] && isBareNa(record, at))) continue;
      columns[at]!.set(builder.row, bytes, unguards ? record.unguardedStart(at) : starts[at]!, ends[at]!);
    }
    if (builder.endRow(record.size)) return true;
  }
  return false;
}

/** Enough to hold a whole line, unless that is too long to be read anyway. */
async function sampleOf(chunks: AsyncIterable<Uint8Array>): Promise<Sample> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    size += chunk.length;
    const hasBreak = chunk.subarray(0, -2).includes(10) || chunk.subarray(0, -2).includes(13);
    if (size >= sampleSize && (hasBreak || size > maxRecordSize))
      return { bytes: concatBytes(parts), isWhole: false };
  }
  return { bytes: concatBytes(parts), isWhole: true };
}

function listOf(columns: readonly CsvColumn[]): string {
  const names = columns.slice(0, 5).map(({ profile }) => excerpt(profile.name));
  return `${names.join(", ")}${columns.length > 5 ? " and so on" : ""}`;
}
