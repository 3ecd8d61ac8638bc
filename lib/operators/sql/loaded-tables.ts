import type { Connection } from "@duckdb/node-bindings";
import type { Table } from "apache-arrow";
import { Spellings } from "../../tables/spellings.ts";
import { duckdb } from "./duckdb.ts";
import { loadTable } from "./load-table.ts";

export interface Loaded {
  readonly name: string;
  readonly table: Table;
  readonly ready: Promise<void>;
  readonly spellings: Spellings;
  users: number;
}

/** The tables in a database. Each is there once, for as long as any session's view shows it. */
export class LoadedTables {
  readonly #all = new Set<Loaded>();
  #count = 0;

  async acquire(table: Table, connection: Connection, signal: AbortSignal): Promise<Loaded> {
    const known = [...this.#all].find((loaded) => hasSameCells(loaded.table, table));
    const name = `loaded_${++this.#count}`;
    const loaded = known ?? {
      name,
      table,
      ready: loadTable(connection, name, table, signal),
      spellings: spellingsIn(table),
      users: 0,
    };
    this.#all.add(loaded);
    loaded.users++;
    try {
      await loaded.ready;
      return loaded;
    } catch (error) {
      this.#all.delete(loaded);
      // The failure may be another session's timeout.
      if (known) return this.acquire(table, connection, signal);
      await duckdb.query(connection, `DROP TABLE IF EXISTS ${name}`);
      throw error;
    }
  }

  /** Gives the statement that drops it if that was its last user, and otherwise empty text. */
  release(loaded: Loaded): string {
    if (--loaded.users > 0) return "";
    this.#all.delete(loaded);
    return `DROP TABLE ${loaded.name};`;
  }
}

function spellingsIn(table: Table): Spellings {
  const spellings = new Spellings();
  for (const { data } of table.batches) for (const column of data.children) spellings.add(column, true);
  return spellings;
}

/** Columns are never changed, so the very same ones hold the same cells. */
export function hasSameCells(a: Table, b: Table): boolean {
  if (a === b) return true;
  if (a.numRows !== b.numRows || a.numCols !== b.numCols || a.batches.length !== b.batches.length)
    return false;
  return (
    a.schema.fields.every(({ name }, c) => name === b.schema.fields[c]!.name) &&
    a.batches.every(({ data }, at) =>
      data.children.every((column, c) => column === b.batches[at]!.data.children[c]),
    )
  );
}
