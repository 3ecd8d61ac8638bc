// Splits delimited text into records. It is written here because an empty field must be told from "",
// and csv-parse, which can, is then many times slower.
import { LineError } from "../file-error.ts";

export interface Dialect {
  readonly delimiter: string;
  readonly quotes: boolean;
  readonly trim: boolean;
}

export interface CsvRecord {
  /** Null where a field is empty and has no quotes. */
  readonly fields: (string | null)[];
  readonly line: number;
  readonly size: number;
}

const tab = 9;
const lineFeed = 10;
const carriageReturn = 13;
const space = 32;
const quote = 34;
const maxRecordSize = 2 ** 27;
const quoteAdvice = 'If quotes are ordinary characters in this file, set "quotes" to false.';

export class RecordSplitter {
  /** The first line after the first record on which `trim` changed a field. */
  trimmedOn: number | undefined;
  #line = 1;
  #text = "";
  #at = 0;
  #enough = 0;

  constructor(
    readonly dialect: Dialect,
    /** Lines that are passed over unread. */
    readonly skip: number,
  ) {}

  /** The records that this much more text completes. */
  *split(chunk: string, last: boolean): Generator<CsvRecord, void> {
    // `join` gives a flat string, which is scanned faster than what `+` gives.
    this.#text = [this.#text.slice(this.#at), chunk].join("");
    this.#at = 0;
    // A long record is tried again only when its text has doubled, which keeps the work linear.
    if (!last && this.#text.length < this.#enough) return;
    while (this.#at < this.#text.length) {
      const skipped = this.#line <= this.skip;
      const record = this.#record(last, this.dialect.quotes && !skipped);
      if (!record) break;
      if (!skipped) yield record;
    }
    const waiting = this.#text.length - this.#at;
    this.#enough = 2 * waiting;
    if (waiting > maxRecordSize) {
      throw new LineError(
        this.#line,
        `the row is over 128 MiB long; a quote may be left open. ${quoteAdvice}`,
      );
    }
  }

  #record(last: boolean, quotes: boolean): CsvRecord | undefined {
    const text = this.#text;
    const delimiter = this.dialect.delimiter.charCodeAt(0);
    const { trim } = this.dialect;
    const fields: (string | null)[] = [];
    let trimmed = false;
    let line = this.#line;
    let at = this.#at;
    for (; ; at++) {
      const fieldStart = at;
      if (trim) while (isPadding(text.charCodeAt(at), delimiter)) at++;
      const start = at;
      let field: string | null = null;
      if (quotes && text.charCodeAt(at) === quote) {
        let closing = text.indexOf('"', at + 1);
        while (closing >= 0 && text.charCodeAt(closing + 1) === quote)
          closing = text.indexOf('"', closing + 2);
        if (closing < 0 && !last) return undefined;
        if (closing < 0) throw new LineError(line, `a quote opens here and is never closed. ${quoteAdvice}`);
        const inner = text.slice(start + 1, closing);
        const breaks = /[\r\n]/.test(inner) ? inner.split(/\r\n?|\n/).length - 1 : 0;
        for (at = closing + 1; isPadding(text.charCodeAt(at), delimiter);) at++;
        if (at === text.length || isEnd(text.charCodeAt(at), delimiter)) {
          field = inner.includes('"') ? inner.replaceAll('""', '"') : inner;
          line += breaks;
        } else if (breaks > 0 || inner.includes(this.dialect.delimiter)) {
          throw new LineError(
            line,
            `text follows a field's closing quote. Write a quote within quotes as "". ${quoteAdvice}`,
          );
        }
        // Otherwise the quotes are part of the text, as in: "Weird Al" Yankovic
      }
      if (field === null) {
        while (at < text.length && !isEnd(text.charCodeAt(at), delimiter)) at++;
        let end = at;
        if (trim) while (end > start && isPadding(text.charCodeAt(end - 1), delimiter)) end--;
        if (end > start) field = text.slice(start, end);
        if (end > start && end - start < at - fieldStart) trimmed = true;
      }
      fields.push(field);
      if (text.charCodeAt(at) !== delimiter) break;
    }
    // The line's end may be the first half of a CRLF.
    if (!last && at + 1 >= text.length) return undefined;
    at += text.charCodeAt(at) === carriageReturn && text.charCodeAt(at + 1) === lineFeed ? 2 : 1;
    const record = { fields, line: this.#line, size: at - this.#at };
    if (trimmed && this.#line > this.skip + 1) this.trimmedOn ??= this.#line;
    this.#line = line + 1;
    this.#at = Math.min(at, text.length);
    return record;
  }
}

function isPadding(code: number, delimiter: number): boolean {
  return (code === space || code === tab) && code !== delimiter;
}

function isEnd(code: number, delimiter: number): boolean {
  return code === delimiter || code === lineFeed || code === carriageReturn;
}
