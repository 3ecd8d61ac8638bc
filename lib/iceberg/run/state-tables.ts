// State documents as tables of their three columns. A row's `content` is JSON.
import { batchFromRows } from "../../tables/batch-from-rows.ts";
import { INT32, TEXT } from "../../tables/column-types.ts";
import { rowsOf } from "../../tables/row-reader.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import type { Files } from "../files/files.ts";
import { readTable } from "../table/read-table.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { writeTable } from "../table/write-table.ts";

export interface StateRow {
  readonly content: string;
  readonly loop_counter: number;
  readonly loop_start_id: string;
}

const columns = schemaOf(["content", "loop_counter", "loop_start_id"], [TEXT, INT32, TEXT]);

export class StateTables {
  readonly #files: Files;
  #last = new Map<string, { readonly rows: readonly StateRow[]; readonly table: StoredTable }>();

  constructor(files: Files) {
    this.#files = files;
  }

  /** A table for each document. One whose rows are those of the call before is not written again. */
  async write(documents: ReadonlyMap<string, readonly StateRow[]>): Promise<StoredTable[]> {
    const before = this.#last;
    this.#last = new Map();
    for (const [uri, rows] of documents) {
      const last = before.get(uri);
      const same = last?.rows.length === rows.length && rows.every((row, at) => sameRow(row, last.rows[at]!));
      const table = same ? last.table : await writeTable(this.#files, uri, [batchFromRows(rows, columns)]);
      this.#last.set(uri, { rows, table });
    }
    return [...this.#last.values()].map(({ table }) => table);
  }

  async read(table: StoredTable): Promise<readonly StateRow[]> {
    const rows: StateRow[] = [];
    for await (const batch of readTable(this.#files, table))
      rows.push(...(rowsOf([batch]) as unknown as StateRow[]));
    this.#last.set(table.name, { rows, table });
    return rows;
  }
}

function sameRow(a: StateRow, b: StateRow): boolean {
  return a.loop_start_id === b.loop_start_id && a.loop_counter === b.loop_counter && a.content === b.content;
}
