// Tells a file's rows from its header and its blank lines, the same way in both passes.
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { Tally } from "../text/tally.ts";
import { describeTotal, totalIn } from "../text/totals.ts";
import { BARE, CsvRecord, NULL, ONLY_NULLS, QUOTED } from "./csv-record.ts";
import type { Layout } from "./detect-layout.ts";
import { isGuarded } from "./formula-guard.ts";
import { RecordSplitter } from "./record-splitter.ts";

const encoder = new TextEncoder();
const rowOfNulls = new CsvRecord();
const onlyNulls = encoder.encode(ONLY_NULLS);

export class CsvRows {
  /** The first record's fields, or as many nulls if it is no header. */
  header: readonly (string | null)[] = [];
  /** Whether each of them has quotes, as R writes them. */
  isHeaderQuoted = false;
  readonly #splitter: RecordSplitter;
  readonly #nulls: readonly Uint8Array[];
  #headerBytes: readonly Uint8Array[] = [];
  readonly #short = new Tally();
  readonly #skipped = new Tally();
  readonly #gaps = new Tally();
  readonly #repeats = new Tally();
  readonly #joints = new Tally();
  /** Blank lines of a file with one column. They are nulls if a value follows them. */
  #blanks = new Tally();
  /** How many rows are due before the splitter goes on: such nulls, and last the record after them. */
  #due = 0;
  /** Set while the latest row is labelled as a total, and may be the last. */
  #total: { label: string; line: number } | undefined;

  constructor(
    readonly layout: Layout,
    readonly options: ReadOptions,
  ) {
    this.#splitter = new RecordSplitter(layout);
    this.#nulls = (options.nulls ?? []).map((text) => encoder.encode(text));
  }

  feed(chunk: Uint8Array, isLast: boolean): void {
    this.#splitter.feed(chunk, isLast);
  }

  /** The next row that the bytes so far complete. It holds until the next call. */
  next(): CsvRecord | undefined {
    const { record } = this.#splitter;
    while (this.#due === 0) {
      if (!this.#splitter.next()) return undefined;
      if (this.header.length > 0 || this.#takeHeader(record)) this.#take(record);
    }
    return --this.#due === 0 ? record : rowOfNulls;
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
    if (this.#joints.count > 0) {
      warn(
        `left out ${this.#joints.describe("byte order mark")}, and the header where it follows one. It may be several files in one.`,
      );
    }
    if (this.#splitter.trimmedOn && trim === undefined) {
      warn(
        `dropped the spaces around values (first on line ${this.#splitter.trimmedOn}). To keep them, set "trim" to false.`,
      );
    }
    if (this.#total) warn(describeTotal(this.#total.label, this.#total.line));
  }

  /** Tells whether the record is a row as well. */
  #takeHeader(record: CsvRecord): boolean {
    if (record.isBlank()) return false;
    const isRow = this.options.header === false;
    const names = record.texts().map((name) => (isRow ? null : name));
    const unguarded = names.map((name) =>
      name && this.options.escapeFormulas !== false && isGuarded(name) ? name.slice(1) : name,
    );
    this.header = this.layout.rowNames ? [null, ...unguarded] : unguarded;
    this.#headerBytes = isRow ? [] : names.map((name) => encoder.encode(name ?? ""));
    this.isHeaderQuoted = !isRow && names.every((_, at) => record.kinds[at] === QUOTED);
    return isRow;
  }

  #repeatsHeader(record: CsvRecord): boolean {
    const names = this.#headerBytes;
    for (let at = 0; at < names.length; at++)
      if (at < record.width ? !record.holds(at, names[at]!) : names[at]!.length > 0) return false;
    return names.length > 0;
  }

  #take(record: CsvRecord): void {
    const { line } = record;
    const width = this.header.length;
    if (record.marked) {
      this.#joints.add(line);
      if (record.reach() <= this.#headerBytes.length && this.#repeatsHeader(record)) return;
    }
    if (record.isBlank()) {
      const { blankRows } = this.options;
      if (blankRows === "keep") this.#due = 1;
      else if (width === 1 && !blankRows) this.#blanks.add(line);
      else if (record.width > 1) this.#skipped.add(line);
      return;
    }
    if (record.width < width) this.#short.add(line);
    if (width > 1 && this.#repeatsHeader(record)) this.#repeats.add(line);
    if (record.width > width) {
      if (record.reach() > width) {
        throw new LineError(
          line,
          `the row has ${record.reach()} fields where the first row has ${width}. Put quotes around a value ` +
            `that holds ${excerpt(this.layout.delimiter)}, or set "delimiter", or set "skip" to the number of lines above the header.`,
        );
      }
      record.width = width;
    }
    this.#due = 1 + this.#blanks.count;
    if (this.#blanks.count > 0) {
      this.#gaps.add(this.#blanks.line, this.#blanks.count);
      this.#blanks = new Tally();
    }
    if (record.holds(0, onlyNulls) && record.kinds[0] === BARE && record.reach() === 1)
      record.kinds[0] = NULL;
    for (let i = 0; i < this.#nulls.length; i++)
      for (let at = 0; at < record.width; at++)
        if (record.holds(at, this.#nulls[i]!)) record.kinds[at] = NULL;
    const label = this.#splitter.hasValueAhead() ? undefined : totalIn(record.texts(16));
    this.#total = label === undefined ? undefined : { label, line };
  }
}
