// The files that committed work has read, as they are at the commit. They are a table, as a loop may read a million.
import { resolve } from "node:path";
import { batchFromRows } from "../../tables/batch-from-rows.ts";
import { FLOAT64, INT64, TEXT } from "../../tables/column-types.ts";
import { rowsOf } from "../../tables/row-reader.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import type { Files } from "../files/files.ts";
import { RESUME } from "../options.ts";
import { appendRows } from "../table/append-rows.ts";
import { readTable } from "../table/read-table.ts";
import { emptyTable, type StoredTable } from "../table/stored-table.ts";
import { changeOf, PIPE, portablePath, type Stamp } from "./file-stamp.ts";
import type { Tables } from "./records.ts";

const INPUTS = "inputs";
const columns = schemaOf(["path", "bytes", "modified", "sha256"], [TEXT, INT64, FLOAT64, TEXT]);
const MISSING = { bytes: null, modified: null, sha256: null };

const UNKNOWN = `is a pipe, whose rows only ${RESUME} takes to be the same`;

type Row = { readonly path: string } & (Stamp | typeof MISSING);

export class InputFiles {
  readonly #files: Files;
  readonly #directory: string;
  /** By absolute path. Null for a file that was missing, as in an iteration that was then skipped. */
  readonly #stamps = new Map<string, Stamp | null>();
  readonly #changed = new Map<string, Row>();
  #table: StoredTable | undefined;

  constructor(files: Files, directory: string) {
    this.#files = files;
    this.#directory = directory;
  }

  get(file: string): Stamp | null | undefined {
    return this.#stamps.get(file);
  }

  set(file: string, stamp: Stamp | null): void {
    if (this.#stamps.get(file) === stamp) return;
    this.#stamps.set(file, stamp);
    this.#changed.set(file, { path: portablePath(this.#directory, file), ...(stamp ?? MISSING) });
  }

  async flush(): Promise<StoredTable[]> {
    if (this.#changed.size > 0) {
      const rows = batchFromRows([...this.#changed.values()], columns);
      this.#changed.clear();
      this.#table = await appendRows(this.#files, this.#table ?? emptyTable(INPUTS), columns, [rows]);
    }
    return this.#table ? [this.#table] : [];
  }

  /** Takes up an earlier run's table, and says which of its files are no longer the same. */
  async adopt(tables: Tables, trustsPipes: boolean): Promise<string[]> {
    this.#table = tables.get(INPUTS);
    for await (const batch of this.#table ? readTable(this.#files, this.#table) : []) {
      for (const row of rowsOf([batch]) as unknown as Row[]) {
        this.#stamps.set(resolve(this.#directory, row.path), row.sha256 === null ? null : row);
      }
    }
    const changes = [];
    for (const [file, stamp] of this.#stamps) {
      const change = stamp?.sha256 === PIPE.sha256 ? !trustsPipes && UNKNOWN : await changeOf(file, stamp);
      if (change) changes.push(`${JSON.stringify(portablePath(this.#directory, file))} ${change}`);
    }
    return changes;
  }
}
