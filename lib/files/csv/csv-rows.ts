// Tells a file's rows from its header and its blank lines, the same way in both passes.
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { reachOf, type Layout } from "./detect-layout.ts";
import { RecordSplitter, type CsvRecord } from "./record-splitter.ts";

/** How often something was met, and where first. */
class Tally {
  count = 0;
  line = 0;

  add(line: number, count = 1): void {
    this.count += count;
    this.line ||= line;
  }

  describe(what: string): string {
    return this.count === 1
      ? `1 ${what} (line ${this.line})`
      : `${this.count} ${what}s (the first on line ${this.line})`;
  }
}

export class CsvRows {
  /** The first record's fields, or as many nulls if it is no header. */
  header: readonly (string | null)[] = [];
  readonly #splitter: RecordSplitter;
  readonly #nulls: ReadonlySet<string | null>;
  readonly #short = new Tally();
  readonly #skipped = new Tally();
  readonly #gaps = new Tally();
  readonly #repeats = new Tally();
  /** Blank lines of a file with one column. They are nulls if a value follows them. */
  #blanks = new Tally();
  #last: CsvRecord | undefined;

  constructor(
    readonly layout: Layout,
    readonly options: ReadOptions,
    readonly onRow: (row: CsvRecord) => void,
  ) {
    this.#splitter = new RecordSplitter(layout, layout.skip);
    this.#nulls = new Set(options.nulls);
  }

  feed(text: string, last: boolean): void {
    for (const record of this.#splitter.split(text, last)) {
      if (this.header.length === 0) {
        if (record.fields.every((field) => field === null)) continue;
        this.header = this.options.header === false ? record.fields.map(() => null) : record.fields;
        if (this.options.header !== false) continue;
      }
      this.#take(record);
    }
  }

  /** Tells of everything that was left out or filled in. */
  report(warn: Warn): void {
    const { blankRows, trim } = this.options;
    if (this.#blanks.count > 0) this.#skipped.add(this.#blanks.line, this.#blanks.count);
    if (this.#skipped.count > 0 && !blankRows) {
      warn(
        `left out ${this.#skipped.describe("blank row")}. To read such rows as nulls, set "blankRows" to "keep".`,
      );
    }
    if (this.#gaps.count > 0) {
      warn(
        `read ${this.#gaps.describe("blank line")} as null. To leave such lines out, set "blankRows" to "skip".`,
      );
    }
    if (this.#short.count > 0) {
      warn(
        `filled ${this.#short.describe("short row")} with nulls, up to the ${this.header.length} columns.`,
      );
    }
    if (this.#repeats.count > 0) {
      warn(
        `read ${this.#repeats.describe("row")} as data, though the same as the header. It may be several files in one.`,
      );
    }
    if (this.#splitter.trimmedOn && trim === undefined) {
      warn(
        `dropped the spaces around values (first on line ${this.#splitter.trimmedOn}). To keep them, set "trim" to false.`,
      );
    }
    const label = this.#last?.fields.find((field) =>
      /^((grand )?totals?|sum|summe|gesamt):?$/i.test(field ?? ""),
    );
    if (label)
      warn(`line ${this.#last?.line} (${excerpt(label)}) looks like a row of totals. It is read as data.`);
  }

  /** A second file may bring its byte order mark along. */
  #repeatsHeader(fields: CsvRecord["fields"]): boolean {
    return this.header.every((name, at) => name === (fields[at]?.replace(/^\ufeff/, "") ?? null));
  }

  #take(record: CsvRecord): void {
    const { fields, line } = record;
    const width = this.header.length;
    if (fields[0] === null && fields.every((field) => field === null)) {
      const { blankRows } = this.options;
      if (blankRows === "keep") this.onRow(record);
      else if (width === 1 && !blankRows) this.#blanks.add(line);
      else if (fields.length > 1) this.#skipped.add(line);
      return;
    }
    if (fields.length < width) this.#short.add(line);
    if (width > 1 && fields[1] === this.header[1] && this.#repeatsHeader(fields)) this.#repeats.add(line);
    if (fields.length > width && reachOf(record) > width) {
      throw new LineError(
        line,
        `the row has ${reachOf(record)} fields where the first row has ${width}. Put quotes around a value ` +
          `that holds ${excerpt(this.layout.delimiter)}, or set "delimiter", or set "skip" to the number of lines above the header.`,
      );
    }
    if (this.#blanks.count > 0) {
      const { count, line: first } = this.#blanks;
      for (let blank = 0; blank < count; blank++)
        this.onRow({ fields: [null], line: first + blank, size: 1 });
      this.#gaps.add(first, count);
      this.#blanks = new Tally();
    }
    if (this.#nulls.size > 0)
      for (const [at, field] of fields.entries()) if (this.#nulls.has(field)) fields[at] = null;
    this.#last = record;
    this.onRow(record);
  }
}
