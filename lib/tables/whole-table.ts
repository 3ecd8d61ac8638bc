import type { Data, RecordBatch, Schema } from "apache-arrow";
import { batchEnd, bytesOf, widestRow } from "./batch-size.ts";
import { chunkAt, startsOf } from "./chunks.ts";
import { fieldNames } from "./column-types.ts";
import { concatBatches, packBatches } from "./concat-batches.ts";
import { rowsById } from "./key-ids.ts";
import { columnNamed } from "./missing-column.ts";
import { take } from "./take.ts";
import { batchFromColumns } from "./with-columns.ts";

/** Rows are taken quickest from a single batch, but copying more than this together would double a great table. */
const PART_BYTES = 256 * 2 ** 20;

export type Positions = Int32Array | Uint32Array;

/** All the rows of an input, of any size, to be taken in any order. */
export class WholeTable {
  /** At least one. */
  readonly parts: readonly RecordBatch[];
  readonly schema: Schema;
  readonly numRows: number;
  readonly #starts: readonly number[];
  #widest: number | undefined;

  constructor(batches: readonly RecordBatch[], partBytes = PART_BYTES) {
    this.parts = packBatches(batches, partBytes);
    this.schema = this.parts[0]!.schema;
    this.#starts = startsOf(this.parts.map((part) => part.data));
    this.numRows = this.#starts.at(-1)!;
  }

  /** The column in each part. */
  column(name: string): Data[] {
    return this.parts.map((part) => columnNamed(part, name));
  }

  without(names: readonly string[]): WholeTable {
    const kept = fieldNames(this.schema.fields).filter((name) => !names.includes(name));
    const narrow = (part: RecordBatch): RecordBatch =>
      batchFromColumns(
        kept,
        kept.map((name) => columnNamed(part, name)),
        part.numRows,
      );
    return new WholeTable(this.parts.map(narrow), 0);
  }

  /** No row is larger than this. */
  get widestRow(): number {
    return (this.#widest ??= Math.max(...this.parts.map(widestRow)));
  }

  bytesAt(row: number): number {
    if (row < 0) return 0;
    const part = chunkAt(this.#starts, row);
    const at = row - this.#starts[part]!;
    return bytesOf(this.parts[part]!, at, at + 1);
  }

  /** The rows at these positions, in one batch. Position -1 gives a row of nulls. */
  take(rows: Positions): RecordBatch {
    if (this.parts.length === 1 || rows.length === 0) return take(this.parts[0]!, rows);
    // Each part gives its share, and the shares are then put in the order that was asked for.
    const partOf = Int32Array.from(rows, (row) => chunkAt(this.#starts, row));
    const { starts, rows: places } = rowsById(partOf, this.parts.length);
    const shares = this.parts.map((part, p) => {
      const own = places.subarray(starts[p], starts[p + 1]);
      return take(
        part,
        Int32Array.from(own, (place) => rows[place]! - this.#starts[p]!),
      );
    });
    const order = new Int32Array(rows.length);
    places.forEach((place, at) => (order[place] = at));
    return take(concatBatches(shares), order);
  }

  /** The rows at these positions, in at least one batch. */
  *takeInBatches(rows: Positions): Generator<RecordBatch> {
    const bytesAt = (at: number): number => this.bytesAt(rows[at]!);
    let start = 0;
    do {
      const end = batchEnd(start, rows.length, this.widestRow, bytesAt);
      yield this.take(end - start === rows.length ? rows : rows.subarray(start, end));
      start = end;
    } while (start < rows.length);
  }
}

/** One number for each row, from those of each part. */
export function endToEnd<T extends Positions>(parts: readonly T[]): T {
  if (parts.length === 1) return parts[0]!;
  const starts = startsOf(parts);
  const all = new (parts[0]!.constructor as new (length: number) => T)(starts.at(-1)!);
  parts.forEach((part, p) => all.set(part, starts[p]));
  return all;
}
