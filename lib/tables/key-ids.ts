import { type Data, Type } from "apache-arrow";
import { CellIds } from "./cell-ids.ts";
import { PairTable } from "./pair-table.ts";
import { plainColumn } from "./plain-column.ts";
import { isAscii, Spellings } from "./spellings.ts";
import { takeColumn } from "./take-column.ts";

export interface Warned {
  warn(message: string): void;
}

/** Numbers the distinct keys of some columns from 0, in first-seen order, over any number of batches. */
export class KeyIds {
  readonly #columns: CellIds[] = [];
  /** Each further column pairs the id of the key so far with its own. */
  readonly #pairs: { readonly table: PairTable; size: number }[] = [];
  readonly #spellings: (Spellings | undefined)[] = [];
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

  /** Tells of each key column, by these names, in which texts that look alike were told apart. */
  warnOfTwins(names: readonly string[], user: Warned): void {
    this.#spellings.forEach((spellings, c) => {
      if (spellings?.twins) user.warn(`In the key ${JSON.stringify(names[c])}, ${spellings.twins}`);
    });
  }

  #cellIdsOf(column: Data, c: number, learns: boolean): Int32Array {
    const cells = (this.#columns[c] ??= new CellIds());
    const known = cells.size;
    const data = plainColumn(column);
    const ids = cells.idsOf(data, learns);
    if (data.typeId === Type.Utf8 && (learns ? cells.size > known : ids.includes(-1)) && !isAscii(data)) {
      const unseen = learns ? takeColumn(data, firstRows(ids, known, cells.size), false) : data;
      (this.#spellings[c] ??= new Spellings()).add(unseen, learns);
    }
    return ids;
  }

  #idsOf(columns: readonly Data[], length: number, learns: boolean): Int32Array {
    if (columns.length === 0) return new Int32Array(length);
    const ids = this.#cellIdsOf(columns[0]!, 0, learns);
    for (let c = 1; c < columns.length; c++) {
      const next = this.#cellIdsOf(columns[c]!, c, learns);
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
