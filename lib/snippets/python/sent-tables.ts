// The tables that Python has a copy of.
import type { RecordBatch, Schema, Table } from "apache-arrow";
import { inColumn } from "../../tables/column-error.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { sliceBatch } from "../../tables/slice-batch.ts";
import { take } from "../../tables/take.ts";
import { toBatches } from "../../tables/to-batches.ts";
import { batchFromColumns } from "../../tables/with-columns.ts";
import { decodeCells, encodeBatch } from "./columns.ts";
import type { Request } from "./connection.ts";
import type { WireRows } from "./protocol.ts";
import { typeNamed } from "./type-names.ts";

interface Sent {
  readonly id: number;
  readonly table: Table;
  readonly batch: RecordBatch;
  places: number;
}

/**
 * Each place where a table is used (a namespace's `table`, a script's side input) keeps its latest one.
 * So a side input is sent once, and what is held does not grow with the iterations.
 */
export class SentTables {
  readonly #byPlace = new Map<string, Sent>();
  readonly #byTable = new Map<Table, Sent>();
  readonly #byId = new Map<number, Sent>();
  #lastId = 0;

  /** The id under which Python has the table from this request on. */
  send(place: string, table: Table, request: Request): number {
    let sent = this.#byTable.get(table);
    if (!sent) {
      sent = { id: ++this.#lastId, table, batch: concatBatches(toBatches(table)), places: 0 };
      request.commands.push(["keep", sent.id, encodeBatch(sent.batch, request)]);
      this.#byTable.set(table, sent);
      this.#byId.set(sent.id, sent);
    }
    sent.places++;
    this.vacate(place, request);
    this.#byPlace.set(place, sent);
    return sent.id;
  }

  /** For an interpreter that has none of them. */
  forget(): void {
    for (const map of [this.#byPlace, this.#byTable, this.#byId]) map.clear();
  }

  vacate(place: string, request: Request): void {
    const sent = this.#byPlace.get(place);
    this.#byPlace.delete(place);
    if (!sent || --sent.places > 0) return;
    this.#byTable.delete(sent.table);
    this.#byId.delete(sent.id);
    request.commands.push(["drop", sent.id]);
  }

  /** Columns that come back by value get the types of their namesakes in `like`, where they fit. */
  receive(rows: WireRows, buffers: readonly Uint8Array[], like?: Schema): RecordBatch[] {
    if ("known" in rows) {
      const { batch } = this.#byId.get(rows.known)!;
      return ["positions" in rows ? take(batch, rows.positions) : sliceBatch(batch, rows.start, rows.end)];
    }
    if (rows.length === 0 && rows.columns.length === 0) return [];
    const columns = rows.columns.map((column) => {
      const { name, type } = column;
      try {
        const hint = type ? typeNamed(type) : like?.fields.find((field) => field.name === name)?.type;
        return decodeCells(column, buffers, hint);
      } catch (error) {
        throw inColumn(name, error);
      }
    });
    const names = rows.columns.map((column) => column.name);
    return [batchFromColumns(names, columns, rows.length)];
  }
}
