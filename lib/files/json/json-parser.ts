// A JSON parser for what `JSON.parse` cannot do: it takes its text in pieces, keeps numbers as they are
// written and keys in their order, refuses a repeated key, and says where a fault is.
import { excerpt, LineError } from "../file-error.ts";

export class JsonNumber {
  constructor(readonly text: string) {}
}

export type Json = null | boolean | string | JsonNumber | Json[] | Map<string, Json>;

const maxDepth = 500;
const alwaysParts = 1_000_000;
let maxParts: number | undefined;
/** Thrown when the text so far ends within a value. */
const incomplete = new Error("incomplete");
// Python writes NaN and the infinities as bare words.
const number = /^(?:-?(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|Infinity)|NaN)$/;
const word = /[\w+.-]*/y;
/** All but quotes, backslashes and control characters. In Unicode mode a long text would overflow the stack. */
const plainText = /[ !#-[\]-\uffff]*/y;
const escapes = /(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})){1,1000}/y;
const hints = [
  [/^(\/\/|\/\*|#)/, "JSON has no comments"],
  [/^['“”‘’]/, "JSON text goes in straight double quotes"],
  [/^```/, "remove the Markdown code fence"],
  [/^(True|False|None)\b/, "JSON spells them true, false and null"],
  [/^-?0\d/, "a code with leading zeros goes in quotes"],
  [/^[\xa0\u2000-\u200b\u3000]/, "that is a special space, not an ordinary one"],
] as const;

/** Values within one that is held whole, where a list or an object counts twice. Each may take 250 bytes of the heap. */
function mostParts(): number {
  if (maxParts !== undefined) return maxParts;
  const node = (globalThis as { process?: Partial<NodeJS.Process> }).process;
  const heap = node?.getBuiltinModule?.("node:v8").getHeapStatistics().heap_size_limit ?? Infinity;
  return (maxParts = Math.max(1, Math.min(5, Math.floor(heap / 250e6))) * 1e6);
}

export class JsonParser {
  line = 1;
  #text = "";
  #at = 0;
  #lineStart = 0;
  #ended = false;
  #dropped = 0;
  #parts = 0;
  /** The lists and objects of the value being parsed that are still open. They outlast a step that is given up. */
  readonly #open: (Json[] | Map<string, Json>)[] = [];
  /** Where to go on from, if the text so far ends too soon. */
  readonly #resume = { at: 0, line: 1, lineStart: 0 };

  /** How many characters have been parsed. */
  get position(): number {
    return this.#dropped + this.#at;
  }

  /** How many characters have been fed and not yet parsed. */
  get waiting(): number {
    return this.#text.length - this.#at;
  }

  feed(text: string, last: boolean): void {
    this.#text = [this.#text.slice(this.#at), text].join("");
    this.#lineStart -= this.#at;
    this.#dropped += this.#at;
    this.#at = 0;
    this.#ended = last;
  }

  /** Takes a step, or, if the text so far ends within it, gives false. It is then to be taken again, and `value` goes on where it was. */
  attempt(step: () => void): boolean {
    this.#mark();
    try {
      step();
      return true;
    } catch (error) {
      if (error !== incomplete) throw error;
      ({ at: this.#at, line: this.line, lineStart: this.#lineStart } = this.#resume);
      return false;
    }
  }

  /** The next character after white space, or "" at the end. */
  peek(): string {
    for (const text = this.#text; this.#at < text.length; this.#at++) {
      const code = text.charCodeAt(this.#at);
      if (code === 10 || (code === 13 && this.#charAt(this.#at + 1) !== "\n")) {
        this.line++;
        this.#lineStart = this.#at + 1;
      } else if (code !== 32 && code !== 9 && code !== 13 && code !== 0xfeff) break;
    }
    return this.#charAt(this.#at);
  }

  take(character: string): boolean {
    const found = this.peek() === character;
    if (found) this.#at++;
    return found;
  }

  /** After an item of a list or an object: whether another follows. */
  more(closing: "]" | "}"): boolean {
    if (this.take(closing)) return false;
    if (!this.take(",")) throw this.unexpected(`"," or "${closing}"`);
    const line = this.line;
    const column = this.#at - this.#lineStart;
    if (this.peek() === closing)
      throw new LineError(line, `JSON allows no comma before "${closing}".`, column);
    return true;
  }

  value(): Json {
    const open = this.#open;
    if (open.length === 0) this.#parts = 0;
    const value = open[0] ?? this.#begin();
    for (let inner; (inner = open.at(-1));) {
      this.#mark();
      if (Array.isArray(inner)) {
        if (inner.length === 0 ? !this.take("]") : this.more("]")) inner.push(this.#begin());
        else open.pop();
      } else if (inner.size === 0 ? !this.take("}") : this.more("}"))
        inner.set(this.#key(inner), this.#begin());
      else open.pop();
    }
    return value;
  }

  #mark(): void {
    this.#resume.at = this.#at;
    this.#resume.line = this.line;
    this.#resume.lineStart = this.#lineStart;
  }

  /** A plain value, or a list or object that is yet to be filled. */
  #begin(): Json {
    if (this.#open.length > maxDepth)
      throw this.#fault(`values are nested more than ${maxDepth} deep.`, this.#at);
    if (++this.#parts > alwaysParts && this.#parts > mostParts()) {
      throw new LineError(
        this.line,
        `the row has over ${mostParts() / 1e6} million values. If it holds the rows, set "field" to its key, or save them as JSON Lines.`,
      );
    }
    const first = this.peek();
    if (first === '"') return this.#string();
    if (first === "{" || first === "[") {
      const inner = first === "[" ? [] : new Map<string, Json>();
      this.#at++;
      this.#parts++;
      this.#open.push(inner);
      return inner;
    }
    word.lastIndex = this.#at;
    word.test(this.#text);
    this.#charAt(word.lastIndex);
    const text = this.#text.slice(this.#at, word.lastIndex);
    const literal = text === "null" ? null : text === "true" ? true : text === "false" ? false : undefined;
    if (literal === undefined && !number.test(text)) throw this.unexpected("a value");
    this.#at += text.length;
    return literal === undefined ? new JsonNumber(text) : literal;
  }

  unexpected(expected: string): LineError {
    const rest = /^.*/.exec(this.#text.slice(this.#at, this.#at + 30))?.[0] ?? "";
    const found = rest ? `found ${excerpt(rest)}` : "the file ends";
    const hint = hints.find(([pattern]) => pattern.test(rest));
    return this.#fault(`expected ${expected} but ${found}${hint ? `: ${hint[1]}` : ""}.`, this.#at);
  }

  #key(fields: Map<string, Json>): string {
    if (this.peek() !== '"') throw this.unexpected("a key in double quotes");
    const start = this.#at;
    const key = this.#string();
    if (fields.has(key)) {
      throw this.#fault(`the key ${excerpt(key)} is repeated, so one of its values would be lost.`, start);
    }
    if (!this.take(":")) throw this.unexpected('":"');
    return key;
  }

  #string(): string {
    const start = this.#at;
    let escaped = false;
    for (let at = start + 1; ; at++) {
      plainText.lastIndex = at;
      plainText.test(this.#text);
      at = plainText.lastIndex;
      const stop = this.#charAt(at);
      if (stop === '"') {
        this.#at = at + 1;
        if (!escaped) return this.#text.slice(start + 1, at);
        return JSON.parse(this.#text.slice(start, at + 1)) as string;
      }
      if (stop === "\\") {
        escapes.lastIndex = at;
        if (!escapes.test(this.#text)) {
          this.#charAt(at + 5);
          throw this.#fault(
            `${this.#text.slice(at, at + 2)} is no JSON escape. Write a backslash as \\\\.`,
            at,
          );
        }
        escaped = true;
        at = escapes.lastIndex - 1;
      } else if (stop === "" || stop === "\n" || stop === "\r") {
        throw this.#fault("this text has no closing quote on its line. Write a line break as \\n.", start);
      } else if (stop < " ") {
        throw this.#fault(
          `text holds a control character. Write it as ${JSON.stringify(stop).slice(1, -1)}.`,
          at,
        );
      }
    }
  }

  #charAt(at: number): string {
    if (at >= this.#text.length && !this.#ended) throw incomplete;
    return this.#text.charAt(at);
  }

  #fault(message: string, at: number): LineError {
    return new LineError(this.line, message, at - this.#lineStart + 1);
  }
}
