import type { DataType, RecordBatch, Schema } from "apache-arrow";
import { describeType, fieldNames } from "../../tables/column-types.ts";
import { conform } from "../../tables/conform.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { commonType } from "../../tables/wider-type.ts";
import type { ByteSource } from "../byte-source.ts";
import type { Rows, TextReader, Warn } from "../codec.ts";
import { UNNAMED_INDEX, withPandasNotes } from "./pandas-notes.ts";
import { type OpenTyped, rowsOrColumns } from "./typed-file.ts";

interface Column {
  type: DataType;
  /** The file that gave it that type. */
  file: string | undefined;
  isFixed: boolean;
}

/** Reads Parquet or Arrow files as one table. Columns match by name, and types widen where no value changes. */
export class TypedReader implements TextReader {
  readonly #open: OpenTyped;
  readonly #columns = new Map<string, Column>();
  readonly #names = new Map<string | undefined, readonly string[]>();
  #schema: Schema | undefined;

  constructor(open: OpenTyped) {
    this.#open = open;
  }

  async survey(source: ByteSource, warn: Warn, name?: string): Promise<Rows> {
    const stored = await this.#open(source, warn);
    const file = withPandasNotes(stored, false, warn);
    if (name === undefined) return () => rowsOrColumns(file);
    this.#names.set(name, fieldNames(file.schema.fields));
    for (const field of file.schema.fields)
      this.#add(field.name, {
        type: field.type,
        file: name,
        isFixed: file.farDates?.includes(field.name) ?? false,
      });
    return (again) => this.#rows(again);
  }

  settle(warn: Warn): void {
    const names = [...this.#columns.keys()];
    this.#schema = schemaOf(
      names,
      Array.from(this.#columns.values(), ({ type }) => type),
    );
    for (const [file, own] of this.#names) {
      const lacking =
        own.length < names.length && names.find((name) => name !== UNNAMED_INDEX && !own.includes(name));
      if (lacking)
        return warn(`"${file}" has no column ${JSON.stringify(lacking)}, so its rows have nulls there.`);
    }
  }

  #add(name: string, column: Column): void {
    const known = this.#columns.get(name);
    if (!known) return void this.#columns.set(name, column);
    // No value has been read yet. One that does not fit the wider type fails its file when it is.
    const type = commonType(known.type, column.type);
    if (!type) {
      throw new Error(
        `column ${JSON.stringify(name)} holds ${describeType(column.type)} here, and ${describeType(known.type)} in "${known.file}".`,
      );
    }
    if (column.isFixed) this.#columns.set(name, column);
    else if (!known.isFixed && type !== known.type) this.#columns.set(name, { ...column, type });
  }

  async *#rows(source: ByteSource): AsyncGenerator<RecordBatch> {
    // The first part of a DataFrame that was cut up has an index too, though it counts from 0.
    const file = withPandasNotes(
      await this.#open(source, () => {}),
      this.#columns.has(UNNAMED_INDEX),
      () => {},
    );
    for await (const batch of rowsOrColumns(file)) yield conform(batch, this.#schema!);
  }
}
