import type { Data } from "apache-arrow";
import { CellIds } from "./cell-ids.ts";
import { PairTable } from "./pair-table.ts";

/** Numbers the distinct keys of some columns from 0, in first-seen order, over any number of batches. */
export class KeyIds {
  readonly #columns: CellIds[] = [];
  /** Each further column pairs the id of the key so far with its own. */
  readonly #pairs: { readonly table: PairTable; size: number }[] = [];
  #size = 0;

  /** How many keys have been seen. */
  get size(): number {
    return this.#size;
  }

  /** Each row's id. Without columns, all rows have one key. */
  add(columns: readonly Data[], length: number): Int32Array {
    const ids = this.#idsOf(columns, length, true);
    if (columns.length === 0) this.#size ||= Math.min(length, 1);
    else this.#size = (this.#pairs.at(-1) ?? this.#columns[0]!).size;
    return ids;
  }

  /** Each row's id, or -1 where its key was never added. */
  find(columns: readonly Data[], length: number): Int32Array {
    return this.#size === 0 ? new Int32Array(length).fill(-1) : this.#idsOf(columns, length, false);
  }

  #idsOf(columns: readonly Data[], length: number, learns: boolean): Int32Array {
    if (columns.length === 0) return new Int32Array(length);
    const ids = (this.#columns[0] ??= new CellIds()).idsOf(columns[0]!, learns);
    for (let c = 1; c < columns.length; c++) {
      const next = (this.#columns[c] ??= new CellIds()).idsOf(columns[c]!, learns);
      const pairs = (this.#pairs[c - 1] ??= { table: new PairTable(), size: 0 });
      for (let i = 0; i < length; i++) {
        if ((ids[i] = pairs.table.idOf(ids[i]!, next[i]!, learns ? pairs.size : -1)) === pairs.size)
          pairs.size++;
      }
    }
    return ids;
  }
}

/** The first row of each key whose id is `known` or more. */
export function firstRows(ids: Int32Array, known: number, size: number): Int32Array {
  const rows = new Int32Array(size - known);
  for (let i = 0, next = known; next < size; i++) if (ids[i] === next) rows[next++ - known] = i;
  return rows;
}

/** The rows ordered by id: those of id `k` are `rows` from `starts[k]` up to `starts[k + 1]`. */
export function rowsById(ids: Int32Array, size: number): { starts: Uint32Array; rows: Uint32Array } {
  const starts = new Uint32Array(size + 1);
  for (let i = 0; i < ids.length; i++) starts[ids[i]!]!++;
  for (let id = 0; id < size; id++) starts[id + 1]! += starts[id]!;
  const rows = new Uint32Array(ids.length);
  for (let i = ids.length - 1; i >= 0; i--) rows[--starts[ids[i]!]!] = i;
  return { starts, rows };
}
