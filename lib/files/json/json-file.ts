// One JSON file as rows of named fields, whatever its layout. It can be gone through more than once.
import type { ByteSource } from "../byte-source.ts";
import type { Warn } from "../codec.ts";
import { LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { heedCancel } from "../text/chunks-of.ts";
import { decodeText } from "../text/decode-text.ts";
import { detectOrient, guessed } from "./detect-orient.ts";
import type { Json } from "./json-parser.ts";
import { JsonRows } from "./json-rows.ts";
import { type Frame, frameOf, isObject, type Orient } from "./orients.ts";

export interface Row<Value = Map<string, Json>> {
  readonly value: Value;
  readonly line: number;
  /** Its length in the file. */
  readonly size: number;
}

/** A part of the file that is short enough to work through without looking out for a cancel. */
export interface Part {
  readonly rows: readonly Row[];
  readonly frame?: Frame;
}

export class JsonFile {
  /** Whether it holds nothing, not even an empty list. Known after a pass. */
  isEmpty = false;
  #orient: Orient | undefined;
  #isListed = false;

  constructor(
    readonly encoding: string,
    readonly options: ReadOptions,
  ) {
    this.#orient = options.orient ?? (options.format === "jsonl" ? "records" : undefined);
  }

  async *parts(source: ByteSource, warn: Warn): AsyncGenerator<Part, void> {
    let whole: Row<Json> | undefined;
    if (!this.#orient) [this.#orient, whole] = await this.#detect(source, warn);
    const orient = this.#orient;
    const values = whole ? [[whole]] : this.#values(source);
    let first: Json | undefined;
    let count = 0;
    for await (const rows of values) {
      count += rows.length;
      if (orient === "records" || orient === "values") {
        first ??= rows.find(({ value }) => value !== null)?.value;
        yield { rows: rows.map((row) => ({ ...row, value: fieldsOf(row, orient, isObject(first)) })) };
      } else if (this.#isListed || count > 1)
        throw new Error(`"orient" is "${orient}", but it is not one object.`);
      else if (rows[0]) yield* partsOf(frameOf(rows[0].value, orient, warn), rows[0], source);
    }
    this.isEmpty = count === 0 && !this.#isListed;
  }

  /** Reads no further than it must. A file that is one object comes with it, so that it is not parsed again. */
  async #detect(source: ByteSource, warn: Warn): Promise<[Orient, Row<Json>?]> {
    let first: Row<Json> | undefined;
    for await (const rows of this.#values(source)) {
      for (const row of rows) {
        first ??= row;
        if (this.#isListed ? !isLikeRow(row.value, first.value) : row !== first) return ["records"];
      }
    }
    if (!first) return ["records"];
    return this.#isListed
      ? [guessed("values", warn)]
      : [detectOrient(first.value as Map<string, Json>, warn), first];
  }

  async *#values(source: ByteSource): AsyncGenerator<Row<Json>[], void> {
    const rows: Row<Json>[] = [];
    const splitter = new JsonRows(this.options, (value, line, size) => rows.push({ value, line, size }));
    const rowsIn = (text: string, isLast: boolean) => {
      splitter.feed(text, isLast);
      this.#isListed = splitter.listed;
      return rows.splice(0);
    };
    for await (const text of decodeText(source, this.encoding)) yield rowsIn(text, false);
    yield rowsIn("", true);
  }
}

/** A list of plain values, as long as the first. */
function isLikeRow(value: Json, first: Json): boolean {
  if (!Array.isArray(value) || value.length < 2 || value.length !== (first as Json[]).length) return false;
  return !value.some((cell) => isObject(cell) || Array.isArray(cell));
}

/** In a list of values that are not objects, each is a row with the one column `value`. */
function fieldsOf({ value, line }: Row<Json>, orient: Orient, areObjects: boolean): Map<string, Json> {
  if (value === null) return new Map();
  if (orient === "values") {
    if (!Array.isArray(value)) throw new LineError(line, '"orient" is "values", but this row is not a list.');
    return new Map(value.map((cell, at) => [`column${at + 1}`, cell]));
  }
  if (isObject(value) !== areObjects)
    throw new LineError(line, "the list mixes objects with other values, so it is not a table.");
  return isObject(value) ? value : new Map([["value", value]]);
}

async function* partsOf(
  frame: Frame,
  { line, size }: Row<Json>,
  source: ByteSource,
): AsyncGenerator<Part, void> {
  yield { rows: [], frame };
  const step = Math.ceil(2 ** 16 / (frame.names.length + 1));
  for (let start = 0; start < frame.length; start += step) {
    await heedCancel(source);
    const length = Math.min(step, frame.length - start);
    yield {
      rows: Array.from({ length }, (_, at) => ({
        value: frame.row(start + at),
        line,
        size: size / frame.length,
      })),
    };
  }
}
