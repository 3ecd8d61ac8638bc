import type { RecordBatch, Schema } from "apache-arrow";
import { batchOf } from "../../tables/batch-of.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import { buildData, type Stored } from "../build-data.ts";
import { batchBytes, batchRows } from "../codec.ts";
import type { Reading } from "./candidate.ts";

/** Gathers parsed rows into batches, which are bounded in rows, in cells and in the size of their text. */
export class BatchBuilder<From> {
  readonly #schema: Schema;
  #columns: Stored[][];
  #rows = 0;
  #size = 0;
  #batches: RecordBatch[] = [];
  #built = false;

  constructor(
    names: readonly string[],
    readonly readings: readonly Reading<From>[],
  ) {
    this.#schema = schemaOf(
      names,
      readings.map(({ type }) => type),
    );
    this.#columns = readings.map(() => []);
  }

  /** `size` is the row's length in the file. Cells that it lacks are null. */
  add(cells: readonly (From | null | undefined)[], size: number): void {
    const { readings } = this;
    for (let at = 0; at < readings.length; at++) {
      const cell = cells[at] ?? null;
      this.#columns[at]!.push(cell === null ? null : readings[at]!.parse(cell));
    }
    this.#size += size + readings.length;
    if (++this.#rows === batchRows || this.#size >= batchBytes) this.#build();
  }

  /** The batches that are full. */
  take(): RecordBatch[] {
    return this.#batches.splice(0);
  }

  finish(): RecordBatch[] {
    if (this.#rows > 0 || (!this.#built && this.readings.length > 0)) this.#build();
    return this.take();
  }

  #build(): void {
    const columns = this.readings.map(({ type }, at) => buildData(type, this.#columns[at]!));
    this.#batches.push(batchOf(this.#schema, columns, this.#rows));
    this.#columns = this.readings.map(() => []);
    this.#rows = this.#size = 0;
    this.#built = true;
  }
}
