// Reads JSON and JSON Lines in two passes: one to find every column and its type, one to build batches.
import type { RecordBatch } from "apache-arrow";
import type { ByteSource } from "../byte-source.ts";
import type { Rows, TextReader, Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { BatchBuilder } from "../text/batch-builder.ts";
import type { Reading } from "../text/candidate.ts";
import { heedCancel } from "../text/chunks-of.ts";
import { ColumnProfile } from "../text/column-profile.ts";
import { ColumnsByName } from "../text/columns-by-name.ts";
import { encodingOf } from "../text/decode-text.ts";
import { StoredColumn } from "../text/stored-column.ts";
import { JsonFile } from "./json-file.ts";
import type { Json } from "./json-parser.ts";
import { JsonShape, maxFields, textOf } from "./json-shape.ts";

export function jsonReader(options: ReadOptions): TextReader {
  return new JsonReader(options);
}

class JsonReader implements TextReader {
  /** A column whose type is declared is read as text would be. */
  readonly #columns = new ColumnsByName<JsonShape | ColumnProfile>();
  readonly #readings = new Map<string, Reading<Json>>();
  readonly #nulls: ReadonlySet<Json>;

  constructor(readonly options: ReadOptions) {
    this.#nulls = new Set([null, ...(options.nulls ?? [])]);
  }

  async survey(source: ByteSource, warn: Warn, name?: string): Promise<Rows> {
    const { options } = this;
    const file = new JsonFile(await encodingOf(source, options.encoding), options);
    for await (const { rows, frame } of file.parts(source, warn)) {
      for (const key of frame?.names ?? []) this.#column(key, 1, frame?.timestamps?.includes(key));
      for (const { value: fields, line } of rows) {
        for (const [key, value] of fields) {
          const column = this.#column(key, line);
          if (this.#nulls.has(value)) continue;
          if (column instanceof JsonShape) column.observe(value, line, name);
          else column.observe(textOf(value), line);
        }
      }
    }
    // Spark leaves an empty file for a partition without rows.
    if (file.isEmpty && options.format === "json" && name === undefined)
      throw new Error("it is empty. A table without rows is written [].");
    for (const column of this.#columns.values()) if (column instanceof ColumnProfile) column.checkDeclared();
    return (again) => this.#rows(again, file);
  }

  settle(warn: Warn): void {
    this.#columns.check(this.options, warn);
    for (const [name, column] of this.#columns) this.#readings.set(name, readingOf(name, column, warn));
  }

  #column(name: string, line: number, isTimestamp = false): JsonShape | ColumnProfile {
    const known = this.#columns.get(name);
    if (known) return known;
    if (this.#columns.size === maxFields)
      throw new LineError(line, `the rows have more than ${maxFields} different keys.`);
    const { types = {} } = this.options;
    const type = Object.hasOwn(types, name) ? types[name] : isTimestamp ? "timestamp" : undefined;
    const column =
      type === undefined || type === "json"
        ? new JsonShape(type === "json")
        : new ColumnProfile(name, { ...this.options, types: { [name]: type }, decimal: "." });
    this.#columns.set(name, column);
    return column;
  }

  async *#rows(source: ByteSource, file: JsonFile): AsyncGenerator<RecordBatch> {
    const columns = new Map(
      Array.from(this.#readings, ([name, reading]) => [name, new StoredColumn(reading)]),
    );
    const builder = new BatchBuilder(columns);
    for await (const { rows } of file.parts(source, () => {})) {
      for (const { value: fields, size } of rows) {
        for (const [name, value] of fields) {
          if (!columns.has(name)) throw new Error("it changed while it was being read");
          if (!this.#nulls.has(value)) columns.get(name)!.put(builder.row, value);
        }
        if (!builder.endRow(size)) continue;
        yield builder.take();
        await heedCancel(source);
      }
    }
    yield* builder.finish();
  }
}

function readingOf(name: string, column: JsonShape | ColumnProfile, warn: Warn): Reading<Json> {
  if (column instanceof ColumnProfile) {
    const { type, parse } = column.settle({ proven: new Set() }, warn);
    return { type, parse: (value) => parse(textOf(value)) };
  }
  if (column.looksLikeEpochs) {
    warn(
      `column ${excerpt(name)} is read as integers, but looks like milliseconds since 1970, as pandas writes dates. Cast it to "timestamp", or give it "int64" in "types".`,
    );
  }
  return column.settle(name, warn);
}
