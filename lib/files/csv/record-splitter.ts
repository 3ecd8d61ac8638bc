// Splits delimited UTF-8 into records, without making a string of anything.
import { LineError } from "../file-error.ts";
import { BARE, CsvRecord, NULL, QUOTED } from "./csv-record.ts";
import { grown } from "./grown.ts";

export interface Dialect {
  readonly delimiter: string;
  readonly quotes: boolean;
  /** What stands before a quote within quotes. When it is only presumed, a sign of the other is an error. */
  readonly escape: '"' | "\\" | undefined;
  readonly trim: boolean;
  /** Lines that are passed over unread. */
  readonly skip: number;
}

export const maxRecordSize = 2 ** 27;
const maxFields = 100_000;
const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
const BACKSLASH = 92;
/** In place of a position: the bytes so far end within the field, or its quotes are only part of its text. */
const UNFINISHED = -1;
const NOT_QUOTED = -2;
const quoteAdvice = 'If quotes are ordinary characters in this file, set "quotes" to false.';

export function hasEscapedQuote(bytes: Uint8Array): boolean {
  for (let at = bytes.indexOf(BACKSLASH); at >= 0; at = bytes.indexOf(BACKSLASH, at + 1))
    if (bytes[at + 1] === QUOTE) return true;
  return false;
}

/**
 * The first byte from here that is the one in `delimiters`, or a line break or a lower control character.
 * It tests four at once: subtracting borrows into the top bit of each byte that was smaller.
 */
function nextStop(view: DataView, start: number, delimiters: number): number {
  for (let at = start; ; at += 4) {
    const word = view.getInt32(at, true);
    const other = word ^ delimiters;
    const found = (((other - 0x01010101) & ~other) | ((word - 0x0e0e0e0e) & ~word)) & 0x80808080;
    if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
}

export class RecordSplitter {
  readonly record = new CsvRecord();
  /** The first line after the first record on which `trim` changed a field, or 0. */
  trimmedOn = 0;
  readonly #delimiter: Uint8Array;
  readonly #escape: number;
  /** Holds a line feed at `#end`, so that no loop has to look out for the end. */
  #bytes = new Uint8Array(0);
  #view = new DataView(this.#bytes.buffer);
  #start = 0;
  #end = 0;
  #isLast = false;
  #enough = 0;
  #line = 1;
  // What the record that is being split has met so far.
  #breaks = 0;
  #trimmed = false;
  readonly #escaped: number[] = [];

  constructor(readonly dialect: Dialect) {
    this.#delimiter = new TextEncoder().encode(dialect.delimiter);
    this.#escape = dialect.escape === "\\" ? BACKSLASH : QUOTE;
  }

  feed(chunk: Uint8Array, isLast: boolean): void {
    const kept = this.#end - this.#start;
    if (this.#start > 0) this.#bytes.copyWithin(0, this.#start, this.#end);
    this.#start = 0;
    this.#end = kept + chunk.length;
    this.record.bytes = this.#bytes = grown(this.#bytes, this.#end + 4);
    this.#view = new DataView(this.#bytes.buffer);
    this.#bytes.set(chunk, kept);
    this.#bytes[this.#end] = LF;
    this.#isLast = isLast;
  }

  /** Fills `record` with the next one, if the bytes so far complete it. */
  next(): boolean {
    // A long record is tried again only when its bytes have doubled, which keeps the work linear.
    if (!this.#isLast && this.#end - this.#start < this.#enough) return false;
    while (this.#start < this.#end) {
      const isSkipped = this.#line <= this.dialect.skip;
      const stop = isSkipped ? this.#lineEnd() : this.#split();
      const after = stop === UNFINISHED ? stop : this.#afterBreak(stop);
      const size = (after === UNFINISHED ? this.#end - 1 : stop) - this.#start;
      if (size > maxRecordSize)
        throw this.#fault(`the row is over 128 MiB long; a quote may be left open. ${quoteAdvice}`);
      this.#enough = after === UNFINISHED ? Math.min(2 * size, maxRecordSize) : 0;
      if (after === UNFINISHED) return false;
      if (!isSkipped) this.#complete(after - this.#start);
      this.#start = after;
      this.#line++;
      if (!isSkipped) return true;
    }
    return false;
  }

  #lineEnd(): number {
    let at = this.#start;
    while (this.#bytes[at] !== LF && this.#bytes[at] !== CR) at++;
    return at;
  }

  #afterBreak(at: number): number {
    const isReturn = this.#bytes[at] === CR;
    // A last CR may be the first half of a CRLF.
    if (at + (isReturn ? 1 : 0) >= this.#end) return this.#isLast ? this.#end : UNFINISHED;
    return isReturn && this.#bytes[at + 1] === LF ? at + 2 : at + 1;
  }

  /** Whether the next record is sure to have a value, and to be no other file's start. */
  hasValueAhead(): boolean {
    let at = this.#start;
    while (at < this.#end && this.#bytes[at] === this.#delimiter[0]) at += this.#delimiter.length;
    return at < this.#end && this.#bytes[at]! > SPACE && this.#bytes[at] !== 0xef;
  }

  /** Notes the record's fields, and gives the position of its line break. */
  #split(): number {
    const { record } = this;
    const bytes = this.#bytes;
    const view = this.#view;
    const delimiter = this.#delimiter[0]!;
    const delimiterSize = this.#delimiter.length;
    const delimiters = Math.imul(delimiter, 0x01010101);
    let at = this.#start;
    record.width = this.#breaks = 0;
    this.#trimmed = false;
    if (this.#escaped.length > 0) this.#escaped.length = 0;
    while (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3;
    record.marked = at > this.#start;
    for (; ; at += delimiterSize) {
      const start = at;
      const isPlain = bytes[start]! > QUOTE;
      const stop = isPlain ? NOT_QUOTED : this.#quoted(start);
      if (stop === UNFINISHED) return stop;
      if (stop === NOT_QUOTED) {
        at = nextStop(view, at, delimiters);
        if (delimiterSize > 1 || bytes[at] !== delimiter)
          while (bytes[at] !== LF && !this.#isEdge(at)) at = nextStop(view, at + 1, delimiters);
        if (at === start) record.add(at, at, NULL);
        else if (isPlain && bytes[at - 1]! > SPACE) record.add(start, at, BARE);
        else this.#padded(start, at);
      } else at = stop;
      if (bytes[at] !== delimiter) return at;
      if (record.width === maxFields) throw this.#fault("the row has more than 100,000 fields.");
    }
  }

  /** Notes a field without quotes that may have spaces around it. */
  #padded(from: number, to: number): void {
    const bytes = this.#bytes;
    const start = this.dialect.trim ? this.#afterPadding(from) : from;
    let end = to;
    if (this.dialect.trim) while (end > start && (bytes[end - 1] === SPACE || bytes[end - 1] === TAB)) end--;
    if (end > start && end - start < to - from) this.#trimmed = true;
    this.record.add(start, end, end > start ? BARE : NULL);
  }

  /** Notes the field that starts here if it has quotes, and gives the position of what ends it. */
  #quoted(start: number): number {
    const bytes = this.#bytes;
    const opening = this.dialect.trim ? this.#afterPadding(start) : start;
    if (bytes[opening] !== QUOTE || !this.dialect.quotes) return NOT_QUOTED;
    const escape = this.#escape;
    let isEscaped = false;
    let breaks = 0;
    let at = opening + 1;
    for (; ; at++) {
      const byte = bytes[at]!;
      if (byte > QUOTE && byte !== escape) continue;
      if (byte === escape && (bytes[at + 1] === QUOTE || bytes[at + 1] === escape)) {
        isEscaped = true;
        at++;
      } else if (byte === QUOTE) break;
      else if (at >= this.#end) {
        if (!this.#isLast) return UNFINISHED;
        this.#refuseBackslashes(opening, at);
        throw this.#fault(`a quote opens here and is never closed. ${quoteAdvice}`);
      } else if (byte === CR || (byte === LF && bytes[at - 1] !== CR)) breaks++;
    }
    const stop = this.#afterPadding(at + 1);
    if (!this.#isEdge(stop)) {
      const mayBeCut = !this.#isLast && stop + this.#delimiter.length > this.#end;
      return mayBeCut ? UNFINISHED : this.#strayQuotes(opening, at);
    }
    if (isEscaped) this.#escaped.push(this.record.width);
    this.#breaks += breaks;
    this.record.add(opening + 1, at, QUOTED);
    return stop;
  }

  /** Text follows the closing quote. That is harmless within one field, as in `"Weird Al" Yankovic`. */
  #strayQuotes(opening: number, closing: number): number {
    this.#refuseBackslashes(opening, closing);
    for (let at = opening; at < closing; at++) {
      if (this.#isEdge(at))
        throw this.#fault(
          `text follows a field's closing quote. Write a quote within quotes as "". ${quoteAdvice}`,
        );
    }
    return NOT_QUOTED;
  }

  #refuseBackslashes(start: number, end: number): void {
    if (this.dialect.escape || !hasEscapedQuote(this.#bytes.subarray(start, end + 1))) return;
    throw this.#fault(`a backslash stands before a quote, as Spark and R write one. Set "escape" to "\\\\".`);
  }

  #afterPadding(start: number): number {
    const bytes = this.#bytes;
    let at = start;
    while ((bytes[at] === SPACE || bytes[at] === TAB) && bytes[at] !== this.#delimiter[0]) at++;
    return at;
  }

  /** Whether a line break or the delimiter starts here. */
  #isEdge(at: number): boolean {
    const bytes = this.#bytes;
    if (bytes[at] === LF || bytes[at] === CR) return true;
    for (let i = 0; i < this.#delimiter.length; i++) if (bytes[at + i] !== this.#delimiter[i]) return false;
    return true;
  }

  /** Only now may its bytes change, since they will not be split again. */
  #complete(size: number): void {
    const { record } = this;
    for (let i = 0; i < this.#escaped.length; i++) this.#unescape(this.#escaped[i]!);
    if (this.#trimmed && this.#line > this.dialect.skip + 1) this.trimmedOn ||= this.#line;
    record.line = this.#line;
    record.size = size;
    this.#line += this.#breaks;
  }

  #unescape(field: number): void {
    const { bytes, starts, ends } = this.record;
    const escape = this.#escape;
    let to = starts[field]!;
    for (let at = to; at < ends[field]!; at++) {
      if (bytes[at] === escape && (bytes[at + 1] === QUOTE || bytes[at + 1] === escape)) at++;
      bytes[to++] = bytes[at]!;
    }
    ends[field] = to;
  }

  #fault(message: string): LineError {
    return new LineError(this.#line, message);
  }
}
