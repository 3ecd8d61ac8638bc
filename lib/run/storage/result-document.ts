// Rows in memory. Appended batches may differ as far as widening allows; they are read back with one schema.
import type { RecordBatch, Schema } from "apache-arrow";
import { ColumnMatcher } from "../../tables/column-matcher.ts";
import { packBatches } from "../../tables/concat-batches.ts";
import { conform } from "../../tables/conform.ts";

/** A batch costs a kilobyte whatever it holds, so a loop's small ones are copied together as they come. */
const SMALL_ROWS = 256;
const SMALL_BATCHES = 512;

export class ResultDocument {
  #batches: RecordBatch[] = [];
  /** How many batches at the end are small. */
  #small = 0;
  /** Left unmade while there is one batch, as there mostly is inside a loop. */
  #columns: ColumnMatcher | undefined;
  #whole: readonly RecordBatch[] | undefined;

  get schema(): Schema | undefined {
    return this.#columns?.schema ?? this.#batches[0]?.schema;
  }

  append(batch: RecordBatch): void {
    this.#whole = undefined;
    const [first] = this.#batches;
    if (first) {
      if (!this.#columns) (this.#columns = new ColumnMatcher("merge")).add(first);
      this.#columns.add(batch);
      // One batch of no rows is enough to tell the columns.
      if (batch.numRows === 0) return;
      if (first.numRows === 0) this.#batches = [];
    }
    if (batch.numRows >= SMALL_ROWS) this.#coalesce();
    else if (batch.numRows > 0) this.#small += 1;
    this.#batches.push(batch);
    if (this.#small === SMALL_BATCHES) this.#coalesce();
  }

  read(): readonly RecordBatch[] {
    if (this.#whole) return this.#whole;
    this.#coalesce();
    const schema = this.#columns?.schema;
    if (schema) this.#batches = this.#batches.map((batch) => conform(batch, schema));
    return (this.#whole = [...this.#batches]);
  }

  /** Gives the rows as they are now, whatever is appended later. It copies nothing until it is asked. */
  snapshot(): () => readonly RecordBatch[] {
    const [batches, { length }, schema] = [this.#batches, this.#batches, this.#columns?.schema];
    return () => batches.slice(0, length).map((batch) => (schema ? conform(batch, schema) : batch));
  }

  /** Makes a new list, since a snapshot may hold the old one. */
  #coalesce(): void {
    const [batches, small] = [this.#batches, this.#small];
    if (small > 1) this.#batches = [...batches.slice(0, -small), ...packBatches(batches.slice(-small))];
    this.#small = 0;
  }
}
