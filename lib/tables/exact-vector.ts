import { type Data, DataType, Precision, Vector } from "apache-arrow";
import { cellReader, cellsOf } from "./cell-reader.ts";
import { chunkedReader, sliceChunks, startsOf } from "./chunks.ts";
import { allocate, type Elements, nullCount } from "./column-layout.ts";
import { sameValue } from "./same-value.ts";
import { sliceColumn } from "./slice-batch.ts";
import type { Value } from "./value.ts";

/** An Arrow vector whose cells read as exact values. It has at least one chunk. */
export class ExactVector extends Vector {
  readonly #starts: number[];

  constructor(chunks: readonly Data[]) {
    // Given several chunks, Arrow's constructor would swap the prototype.
    super([chunks[0]!]);
    const starts = (this.#starts = startsOf(chunks));
    const get = chunkedReader(starts, (chunk) => cellReader(chunks[chunk]!));
    Object.assign(this, {
      data: chunks,
      length: starts.at(-1),
      _offsets: starts,
      get,
      isValid: (index: number) => get(index) !== null,
      indexOf: (sought: unknown, from = 0) =>
        this.toJSON().findIndex((cell, i) => i >= from && sameValue(cell, sought)),
      set: refuseChange,
    });
  }

  override get nullCount(): number {
    return this.data.reduce((count, chunk) => count + nullCount(chunk), 0);
  }

  override [Symbol.iterator](): IterableIterator<Value> {
    return this.toJSON()[Symbol.iterator]();
  }

  override toJSON(): Value[] {
    return this.data.length === 1 ? cellsOf(this.data[0]!) : this.data.flatMap(cellsOf);
  }

  /** A copy: a typed array of numbers where that is exact, and an array of values otherwise. */
  override toArray(): Elements | Value[] {
    const type = this.type as DataType;
    const isNumbers = DataType.isInt(type)
      ? type.bitWidth < 64
      : DataType.isFloat(type) && type.precision !== Precision.HALF;
    if (!isNumbers || this.nullCount > 0) return this.toJSON();
    const numbers = allocate(type, this.length);
    this.data.forEach(({ values, length }, c) =>
      numbers.set((values as Elements).subarray(0, length), this.#starts[c]!),
    );
    return numbers;
  }

  override slice(begin?: number, end?: number): ExactVector {
    return new ExactVector(
      sliceChunks(this.#starts, begin, end, (c, from, to) => sliceColumn(this.data[c]!, from, to - from)),
    );
  }

  override getChildAt(index: number): Vector | null {
    const child = super.getChildAt(index);
    return child && new ExactVector(child.data);
  }
}

/** Iterations and operators share a table's memory. */
export function refuseChange(): never {
  throw new TypeError("A table is read-only: give new rows instead of changing these");
}
