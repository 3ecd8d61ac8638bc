import type { Data, DataType, RecordBatch, Schema } from "apache-arrow";
import { batchOf } from "../../tables/batch-of.ts";
import { BATCH_BYTES, BATCH_ROWS } from "../../tables/batch-size.ts";
import { typeKey } from "../../tables/column-types.ts";
import { nullColumn } from "../../tables/null-column.ts";
import { schemaOf } from "../../tables/schema-of.ts";

/** Gathers one column of a batch. A row that is given no value is null, and costs no time. */
export interface ColumnBuilder {
  readonly type: DataType;
  /** Gives the column so far, unless it has no values, and starts the next. */
  take(length: number): Data | undefined;
}

/** Cuts rows into batches, which are bounded in rows, in cells and in the size of their text. */
export class BatchBuilder {
  /** The position in its batch of the row that is being filled. */
  row = 0;
  readonly #schema: Schema;
  readonly #columns: readonly ColumnBuilder[];
  readonly #cellsPerRow: number;
  #size = 0;
  #built = false;

  constructor(columns: ReadonlyMap<string, ColumnBuilder>) {
    this.#columns = [...columns.values()];
    const types = this.#columns.map(({ type }) => type);
    this.#schema = schemaOf([...columns.keys()], types);
    this.#cellsPerRow = types.reduce((sum, type) => sum + cellsIn(type), 0);
  }

  /** `size` is the row's length in the file. Tells whether the batch is full. */
  endRow(size: number): boolean {
    this.#size += size + this.#cellsPerRow;
    return ++this.row === BATCH_ROWS || this.#size >= BATCH_BYTES;
  }

  take(): RecordBatch {
    const length = this.row;
    // Where rows bring ever new keys, most columns of a batch are empty. They share their memory.
    const empty = new Map<string, Data>();
    const columns = this.#columns.map((column) => {
      const key = typeKey(column.type);
      const data = column.take(length);
      if (!data && !empty.has(key)) empty.set(key, nullColumn(column.type, length));
      return data ?? empty.get(key)!;
    });
    this.row = this.#size = 0;
    this.#built = true;
    return batchOf(this.#schema, columns, length);
  }

  finish(): RecordBatch[] {
    return this.row > 0 || (!this.#built && this.#columns.length > 0) ? [this.take()] : [];
  }
}

/** Even a null struct has a cell in each of its fields. */
function cellsIn(type: DataType): number {
  return (type.children ?? []).reduce((sum, field) => sum + cellsIn(field.type as DataType), 1);
}
