// Splits delimited text into records with Papa Parse, and adds what it does not say: which fields had quotes,
// and on which line each record begins.
import Papa from "papaparse";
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

interface Parsed {
  readonly fields: string[];
  readonly fault: Papa.ParseError["code"] | undefined;
  /** The record's text, with its line break. */
  readonly raw: string;
  /** The same, as the parser saw it. */
  readonly tidy: string;
}

const maxRecordSize = 2 ** 27;
const quoteAdvice = 'If quotes are ordinary characters in this file, set "quotes" to false.';
const lineBreaks = /\r\n?|\n/g;

export class RecordSplitter {
  /** The first line after the first record on which `trim` changed a field. */
  trimmedOn: number | undefined;
  #line = 1;
  #text = "";
  #enough = 0;

  constructor(
    readonly dialect: Dialect,
    /** Lines that are passed over unread. */
    readonly skip: number,
  ) {}

  /** The records that this much more text completes. */
  *split(chunk: string, last: boolean): Generator<CsvRecord, void> {
    this.#text += chunk;
    // A long record is tried again only when its text has doubled, which keeps the work linear.
    if (!last && this.#text.length < this.#enough) return;
    // A last CR may be the first half of a CRLF.
    const held = !last && this.#text.endsWith("\r") ? "\r" : "";
    let text = this.#skipLines(held ? this.#text.slice(0, -1) : this.#text);
    if (last && text !== "" && !/[\r\n]/.test(text.slice(-1))) text += "\n";
    let used = 0;
    if (this.#line > this.skip) {
      for (const parsed of this.#parse(text)) {
        used += parsed.raw.length;
        yield this.#record(parsed);
      }
      if (last && used < text.length) {
        throw new LineError(this.#line, `a quote opens here and is never closed. ${quoteAdvice}`);
      }
    }
    this.#text = text.slice(used) + held;
    this.#enough = 2 * this.#text.length;
    if (this.#text.length > maxRecordSize) {
      throw new LineError(
        this.#line,
        `the row is over 128 MiB long; a quote may be left open. ${quoteAdvice}`,
      );
    }
  }

  #skipLines(text: string): string {
    const breaks = new RegExp(lineBreaks);
    let at = 0;
    for (; this.#line <= this.skip && breaks.test(text); this.#line++) at = breaks.lastIndex;
    return text.slice(at);
  }

  /** The records that end in a line break. */
  #parse(text: string): Parsed[] {
    const { delimiter, quotes } = this.dialect;
    const records: Parsed[] = [];
    // The parser gets a tidied text of the same length, and the values are cut from the original.
    const uniform = text.replace(/\r(?!\n)/g, "\n");
    const tidy = quotes && text.includes('"') ? tidyQuotes(uniform, this.dialect) : uniform;
    let from = 0;
    const step = ({ data, errors, meta: { cursor } }: Papa.ParseStepResult<string[][]>): void => {
      const [fields = []] = data;
      records.push({
        fields,
        fault: errors[0]?.code,
        raw: text.slice(from, cursor),
        tidy: tidy.slice(from, cursor),
      });
      from = cursor;
    };
    new Papa.Parser({ delimiter, newline: "\n", fastMode: quotes ? undefined : true, step }).parse(
      tidy,
      0,
      true,
    );
    return records;
  }

  #record({ fields, fault, raw, tidy }: Parsed): CsvRecord {
    const line = this.#line++;
    if (fault) {
      throw new LineError(
        line,
        `text follows a field's closing quote. Write a quote within quotes as "". ${quoteAdvice}`,
      );
    }
    const { delimiter, quotes, trim } = this.dialect;
    let at = 0;
    const cells = fields.map((field, index) => {
      if (quotes && tidy[at] === '"') {
        const escapes = field.includes('"') ? field.split('"').length - 1 : 0;
        const closing = at + 1 + field.length + escapes;
        const inner = raw.slice(raw.indexOf('"', at) + 1, closing);
        at = raw.indexOf(delimiter, closing) + 1;
        this.#line += inner.match(lineBreaks)?.length ?? 0;
        return escapes > 0 ? inner.replaceAll('""', '"') : inner;
      }
      const beforeCrLf = index === fields.length - 1 && field.endsWith("\r");
      const text = raw.slice(at, at + field.length - (beforeCrLf ? 1 : 0));
      at += field.length + 1;
      const kept =
        trim && (isPadding(text[0]) || isPadding(text.at(-1))) ? text.replace(/^[ \t]+|[ \t]+$/g, "") : text;
      if (kept && kept !== text && line > this.skip + 1) this.trimmedOn ??= line;
      return kept || null;
    });
    return { fields: cells, line, size: raw.length };
  }
}

function isPadding(character: string | undefined): boolean {
  return character === " " || character === "\t";
}

/**
 * The parser takes a field for quoted if, and only if, a quote is its first character. So a quote after spaces
 * trades places with them, and one that is only part of the text, as in `"Weird Al" Yankovic`, is masked.
 */
function tidyQuotes(text: string, { delimiter, trim }: Dialect): string {
  const edge = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, "0")}\\r\\n`;
  const padding = `(?:(?![${edge}])[ \\t])*`;
  const field = `(?<![^${edge}])(${trim ? padding : ""})"([^"]*(?:""[^"]*)*)(?:"(${padding}[^ \\t${edge}])?|$)`;
  const crossesEdge = new RegExp(`[${edge}]`);
  return text.replace(new RegExp(field, "g"), (whole, spaces: string, inner: string, more?: string) => {
    const rest = whole.slice(spaces.length + 1);
    return more && !crossesEdge.test(inner) ? `${spaces}_${rest}` : `"${spaces}${rest}`;
  });
}
