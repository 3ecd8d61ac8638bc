import { type RecordBatch, Table, type Vector } from "apache-arrow";
import { chunkedReader, sliceChunks, startsOf } from "./chunks.ts";
import { NULL } from "./column-types.ts";
import { ExactVector, refuseChange } from "./exact-vector.ts";
import { matchBatches } from "./match-batches.ts";
import { nullColumn } from "./null-column.ts";
import { rowReader, rowsOf } from "./row-reader.ts";
import { sliceBatch } from "./slice-batch.ts";
import { toBatches } from "./to-batches.ts";
import { toJson } from "./to-json.ts";
import type { Row } from "./value.ts";
import { batchFromColumns } from "./with-columns.ts";

/** The batches as an Arrow table whose rows are plain objects of exact values. Columns match as by `merge`. */
export function tableOf(batches: readonly RecordBatch[]): Table {
  return new ExactTable(matchBatches(batches, "merge"));
}

/** Arrow's types promise row proxies, for which plain rows stand in. */
type ArrowRow = NonNullable<ReturnType<Table["get"]>>;

class ExactTable extends Table {
  readonly #starts: number[];
  #read: ((index: number) => Row | null) | undefined;
  #vectors: Vector[] | undefined;

  /** The batches share one schema, which Arrow's constructor would compare for each. */
  constructor(batches: RecordBatch[]) {
    super();
    const own = this as unknown as { schema: unknown; batches: unknown; _offsets: unknown };
    if (batches[0]) own.schema = batches[0].schema;
    own.batches = batches;
    own._offsets = this.#starts = startsOf(this.data);
  }

  override get numRows(): number {
    return this.#starts[this.#starts.length - 1]!;
  }

  /** Arrow has none, and `i < table.length` would end a loop in silence. */
  get length(): number {
    return this.numRows;
  }

  override get(index: number): ArrowRow | null {
    this.#read ??= chunkedReader(this.#starts, (chunk) => rowReader(this.batches[chunk]!));
    return this.#read(index) as ArrowRow | null;
  }

  override set(): void {
    refuseChange();
  }

  override *[Symbol.iterator](): IterableIterator<ArrowRow> {
    for (const batch of this.batches) {
      const read = rowReader(batch);
      for (let i = 0, length = batch.numRows; i < length; i++) yield read(i) as ArrowRow;
    }
  }

  override toArray(): ArrowRow[] {
    return rowsOf(this.batches) as ArrowRow[];
  }

  toJSON(): unknown {
    return toJson(this);
  }

  override toString(): string {
    return JSON.stringify(this);
  }

  override slice(begin?: number, end?: number): Table {
    if (this.numRows === 0) return this;
    return new ExactTable(
      sliceChunks(this.#starts, begin, end, (chunk, from, to) => sliceBatch(this.batches[chunk]!, from, to)),
    );
  }

  override getChild(name: PropertyKey): Vector | null {
    const vector = this.getChildAt(this.schema.fields.findIndex((field) => field.name === name));
    return vector ?? (this.numRows === 0 ? new ExactVector([nullColumn(NULL, 0)]) : null);
  }

  override getChildAt(index: number): Vector | null {
    if (!this.schema.fields[index]) return null;
    return ((this.#vectors ??= [])[index] ??= new ExactVector(
      this.batches.map((batch) => batch.data.children[index]!),
    ));
  }

  // Arrow's versions of the rest give tables that read inexactly, and its `concat` goes by position.

  override concat(...others: Table[]): Table {
    return new ExactTable(
      matchBatches(
        [this, ...others].flatMap((table) => toBatches(table)),
        "strict",
      ),
    );
  }

  override selectAt(indices: number[]): Table {
    const known = indices.filter((index) => this.schema.fields[index]);
    const names = known.map((index) => this.schema.fields[index]!.name);
    return tableOf(
      this.batches.map(({ data }) =>
        batchFromColumns(
          names,
          known.map((index) => data.children[index]!),
          data.length,
        ),
      ),
    );
  }

  override assign(other: Table): Table {
    return tableOf(toBatches(super.assign(other)));
  }

  override setChildAt(index: number, child?: Vector | null): Table {
    return tableOf(toBatches(super.setChildAt(index, child as Vector)));
  }
}
