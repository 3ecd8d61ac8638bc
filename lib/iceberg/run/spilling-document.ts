// A result document whose earlier rows may be in data files, and whose later rows are in memory.
import type { RecordBatch, Schema } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Batches } from "../../../actors/operator.ts";
import { ResultDocument } from "../../run/storage/result-document.ts";
import { claimMemory } from "../../tables/claim-memory.ts";
import { ColumnMatcher } from "../../tables/column-matcher.ts";
import { conform, emptyBatch } from "../../tables/conform.ts";
import { weightOf } from "../../tables/weight-of.ts";
import type { Files } from "../files/files.ts";
import { appendRows } from "../table/append-rows.ts";
import { readTable } from "../table/read-table.ts";
import { decodeSchema, emptyTable, type StoredTable, totalOf } from "../table/stored-table.ts";

export type Snapshot = () => Promise<StoredTable>;

export class SpillingDocument {
  /** The weight of the rows that are in no file yet, and of those that are. */
  waitingWeight = 0;
  storedWeight = 0;
  readonly #files: Files;
  readonly #name: string;
  #waiting = new ResultDocument();
  #changed = true;
  /** Undefined until the first flush. Flushes follow one another, each from the table the last one left. */
  #table: Promise<StoredTable> | undefined;
  /** The stored rows, while they are in memory too. */
  #kept: RecordBatch[] | undefined;
  /** The columns of all rows, from the first flush on. After a resume it is unmade until `recall`. */
  #columns: ColumnMatcher | undefined;
  #storedSchema: Schema | undefined;
  #whole: readonly RecordBatch[] | undefined;
  #snapshot: Snapshot | undefined;

  constructor(files: Files, name: string, table?: StoredTable) {
    this.#files = files;
    this.#name = name;
    if (!table) return;
    this.#table = Promise.resolve(table);
    this.#storedSchema = decodeSchema(table);
    this.storedWeight = totalOf(table.files, "weight");
    this.#changed = false;
  }

  get keptWeight(): number {
    return this.#kept ? this.storedWeight : 0;
  }

  append(batch: RecordBatch): Awaitable<void> {
    if (this.#table && !this.#columns) return this.recall().then(() => this.append(batch));
    this.#columns?.add(batch);
    this.#waiting.append(batch);
    this.#whole = this.#snapshot = undefined;
    this.#changed = true;
  }

  /** How a column may widen depends on the values it has held, so a resumed document reads them once. */
  async recall(also?: ColumnMatcher): Promise<void> {
    const columns = new ColumnMatcher("merge");
    for await (const batch of this.read()) {
      columns.add(batch);
      also?.add(batch);
    }
    this.#columns = columns;
  }

  read(): Batches {
    if (!this.#table) return (this.#whole ??= this.#waiting.read());
    if (this.#kept) return (this.#whole ??= this.#conformed([...this.#kept, ...this.#waiting.read()]));
    return this.#whole ?? this.#stream(this.#table, this.#waiting.read(), this.#schema);
  }

  /** Brings the stored rows into memory, where they stay. */
  readWhole(): Awaitable<readonly RecordBatch[]> {
    const table = this.#table;
    if (!table || this.#kept || this.#whole) return this.read() as readonly RecordBatch[];
    return (async () => {
      const batches: RecordBatch[] = [];
      for await (const batch of readTable(this.#files, await table)) {
        claimMemory(weightOf(batch));
        batches.push(batch);
      }
      if (table === this.#table) this.#kept ??= batches;
      return this.readWhole();
    })();
  }

  /** Puts the waiting rows into data files. With `keep`, rows that are all in memory stay there too. */
  flush(keep: boolean): Promise<StoredTable> {
    if (this.#table && !this.#changed) return this.#table;
    const batches = this.#waiting.read();
    if (!this.#table) {
      this.#kept = [];
      this.#columns = columnsOf(batches);
    }
    if (keep) this.#kept = this.#kept?.concat(batches);
    else this.#kept = this.#whole = undefined;
    this.storedWeight += this.waitingWeight;
    this.waitingWeight = 0;
    this.#waiting = new ResultDocument();
    this.#changed = false;
    this.#snapshot = undefined;
    return (this.#table = this.#extend(this.#table, this.#schema, batches));
  }

  /** Writes the rows that it has now, whenever it is called. It is the same function while they are the same. */
  snapshot(): Snapshot {
    if (this.#snapshot) return this.#snapshot;
    const [table, schema, waiting] = [this.#table, this.#schema, this.#waiting.snapshot()];
    if (table && !this.#changed) return (this.#snapshot = () => table);
    return (this.#snapshot = () => this.#extend(table, schema ?? columnsOf(waiting()).schema, waiting()));
  }

  async #extend(
    before: Promise<StoredTable> | undefined,
    schema: Schema | undefined,
    batches: readonly RecordBatch[],
  ): Promise<StoredTable> {
    const table = (await before) ?? emptyTable(this.#name);
    return schema ? appendRows(this.#files, table, schema, batches) : table;
  }

  get #schema(): Schema | undefined {
    return this.#columns?.schema ?? this.#storedSchema;
  }

  #conformed(batches: readonly RecordBatch[]): RecordBatch[] {
    const schema = this.#schema;
    if (!schema) return [];
    const rows = batches.filter((batch) => batch.numRows > 0).map((batch) => conform(batch, schema));
    return rows.length > 0 ? rows : [emptyBatch(schema)];
  }

  async *#stream(
    table: Promise<StoredTable>,
    waiting: readonly RecordBatch[],
    schema: Schema | undefined,
  ): AsyncGenerator<RecordBatch> {
    if (!schema) return;
    let empty = true;
    for (const part of [readTable(this.#files, await table), waiting]) {
      for await (const batch of part) {
        if (batch.numRows === 0) continue;
        empty = false;
        yield conform(batch, schema);
      }
    }
    if (empty) yield emptyBatch(schema);
  }
}

function columnsOf(batches: readonly RecordBatch[]): ColumnMatcher {
  const columns = new ColumnMatcher("merge");
  for (const batch of batches) columns.add(batch);
  return columns;
}
