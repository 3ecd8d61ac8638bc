// Finds the rows in JSON text that comes in pieces: the items of a list, or objects one after another.
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { JsonParser, type Json } from "./json-parser.ts";

const maxRowSize = 2 ** 27;

export class JsonRows {
  /** Whether the rows stand in a list. */
  listed = false;
  readonly #parser = new JsonParser();
  readonly #keys = new Set<string>();
  /** What to parse next. A step changes nothing until it has parsed its whole part, so it can be tried again. */
  #step: (() => void) | undefined = () => this.#start();
  #held = "";
  #enough = 0;
  /** Where the value that is being parsed starts. */
  #valueStart: number | undefined;

  constructor(
    readonly options: ReadOptions,
    readonly onRow: (row: Json, line: number, size: number) => void,
  ) {}

  feed(text: string, last: boolean): void {
    const parser = this.#parser;
    this.#held += text;
    // A long text is tried again only when it has doubled, which keeps the work linear.
    if (!last && parser.waiting + this.#held.length < this.#enough) return;
    parser.feed(this.#held, last);
    this.#held = "";
    while (this.#step && parser.attempt(this.#step));
    this.#enough = Math.min(2 * parser.waiting, maxRowSize);
    this.#checkSize(parser.position + parser.waiting);
  }

  #checkSize(end: number): void {
    if (end - (this.#valueStart ?? this.#parser.position) <= maxRowSize) return;
    throw new LineError(
      this.#parser.line,
      'the row is over 128 MiB long. If it holds the rows, set "field" to its key.',
    );
  }

  #start(): void {
    const parser = this.#parser;
    if (this.options.field !== undefined) {
      if (!parser.take("{")) throw parser.unexpected('an object, since "field" is set,');
      this.#step = () => this.#member();
    } else if (parser.peek() !== "[") this.#step = () => this.#line();
    else if (this.options.format === "json") this.#list(() => this.#end());
    else
      throw new LineError(
        parser.line,
        'it holds a list, not an object on each line. Set "format" to "json".',
      );
  }

  #list(after: () => void): void {
    const parser = this.#parser;
    if (!parser.take("[")) throw parser.unexpected("a list of rows");
    const item = () => this.#value(this.onRow, more);
    const more = () => void (this.#step = parser.more("]") ? item : after);
    this.#step = parser.take("]") ? after : item;
    this.listed = true;
  }

  #line(): void {
    const first = this.#parser.peek();
    if (first === "") this.#step = undefined;
    else if (first === "{") this.#value(this.onRow, () => this.#line());
    else throw this.#parser.unexpected("an object");
  }

  /** Makes the value that starts here a step of its own, since it may take many tries. */
  #value(use: JsonRows["onRow"], after: () => void): void {
    const parser = this.#parser;
    parser.peek();
    const { line, position } = parser;
    this.#valueStart = position;
    this.#step = () => {
      const value = parser.value();
      this.#checkSize(parser.position);
      this.#valueStart = undefined;
      this.#step = after;
      use(value, line, parser.position - position);
    };
  }

  /** One key of the object around the rows, with its value. */
  #member(): void {
    const parser = this.#parser;
    if (parser.peek() !== '"') throw parser.unexpected("a key in double quotes");
    const key = parser.value() as string;
    if (!parser.take(":")) throw parser.unexpected('":"');
    if (this.#keys.has(key)) throw new LineError(parser.line, `the key ${excerpt(key)} is repeated.`);
    const next = () => {
      this.#step = parser.more("}") ? () => this.#member() : () => this.#end();
    };
    if (key === this.options.field) this.#list(next);
    else this.#value(() => {}, next);
    this.#keys.add(key);
  }

  #end(): void {
    if (this.#parser.peek() !== "") throw this.#parser.unexpected("the end of the file");
    if (!this.listed) {
      throw new Error(
        `"field" is ${excerpt(this.options.field ?? "")}, but its keys are ${Array.from(this.#keys, excerpt).join(", ")}.`,
      );
    }
    this.#step = undefined;
  }
}
