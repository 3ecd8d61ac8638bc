import { batchFromRows } from "../../tables/batch-from-rows.ts";
import { TEXT } from "../../tables/column-types.ts";
import { rowsOf } from "../../tables/row-reader.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import type { Files } from "../files/files.ts";
import { appendRows } from "../table/append-rows.ts";
import { readTable } from "../table/read-table.ts";
import { emptyTable, type StoredTable, totalOf } from "../table/stored-table.ts";

export type Tables = ReadonlyMap<string, StoredTable>;

const columns = schemaOf(["content"], [TEXT]);

/** A list of texts that grows from commit to commit, as a table. While it is empty there is no table. */
export class Records {
  readonly #files: Files;
  readonly #name: string;
  #table: StoredTable | undefined;

  constructor(files: Files, name: string) {
    this.#files = files;
    this.#name = name;
  }

  get length(): number {
    return totalOf(this.#table?.files ?? [], "rows");
  }

  /** Takes up an earlier run's list. */
  async adopt(tables: Tables): Promise<string[]> {
    this.#table = tables.get(this.#name);
    const texts: string[] = [];
    for await (const batch of this.#table ? readTable(this.#files, this.#table) : []) {
      for (const { content } of rowsOf([batch])) texts.push(content as string);
    }
    return texts;
  }

  clear(): void {
    this.#table = undefined;
  }

  async append(texts: readonly string[]): Promise<StoredTable[]> {
    if (texts.length > 0) {
      const rows = batchFromRows(
        texts.map((content) => ({ content })),
        columns,
      );
      this.#table = await appendRows(this.#files, this.#table ?? emptyTable(this.#name), columns, [rows]);
    }
    return this.#table ? [this.#table] : [];
  }
}
