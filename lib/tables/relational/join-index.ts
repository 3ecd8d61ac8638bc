import type { Data, RecordBatch, Table } from "apache-arrow";
import { ColumnError } from "../column-error.ts";
import { hasBit, nullCount, validityOf } from "../column-layout.ts";
import { describeType, plainType } from "../column-types.ts";
import { KeyIds, rowsById, type Warned } from "../key-ids.ts";
import { columnNamed } from "../missing-column.ts";
import { toBatches } from "../to-batches.ts";
import { endToEnd, WholeTable } from "../whole-table.ts";
import { areComparable } from "./are-comparable.ts";

export interface JoinKeys {
  readonly left: readonly string[];
  readonly right: readonly string[];
}

/** Keys with one name on both sides. They become one column. */
export function sharedKeys({ left, right }: JoinKeys): string[] {
  return left.filter((name, c) => name === right[c]);
}

/** A join's right table, hashed by its key. Without key columns, every row matches every row. */
export class JoinIndex {
  readonly table: WholeTable;
  /** Without the keys that have one name on both sides, which the left rows bring. */
  readonly payload: WholeTable;
  /** The rows with key `k` are `rows` from `starts[k]` up to `starts[k + 1]`, in table order. */
  readonly starts: Uint32Array;
  readonly rows: Uint32Array;
  readonly #keys: JoinKeys;
  /** Each key column, in a part where it has values if there is one. */
  readonly #columns: readonly Data[];
  readonly #ids = new KeyIds();

  constructor(right: Table, keys: JoinKeys) {
    this.table = new WholeTable(toBatches(right));
    this.payload = this.table.without(sharedKeys(keys));
    this.#keys = keys;
    const parts = this.table.parts.map((part) => keyColumns(part, keys, "right"));
    this.#columns = keys.right.map(
      (_, c) => (parts.find((part) => nullCount(part[c]!) < part[c]!.length) ?? parts[0]!)[c]!,
    );
    const ids = parts.map((columns, p) => this.#ids.add(columns, this.table.parts[p]!.numRows));
    ({ starts: this.starts, rows: this.rows } = rowsById(endToEnd(ids), this.#ids.size));
  }

  warnOfTwins(user: Warned): void {
    this.#ids.warnOfTwins(this.#keys.left, user);
  }

  /** Each left row's key, or -1 where it matches nothing. */
  find(left: RecordBatch, nullsMatch: boolean): Int32Array {
    const columns = keyColumns(left, this.#keys, "left");
    const ids = this.#ids.find(columns, left.numRows);
    columns.forEach((column, c) => {
      this.#refuseUnlike(column, c);
      const validity = nullsMatch ? undefined : validityOf(column);
      if (validity)
        for (let i = 0; i < ids.length; i++) if (!hasBit(validity, column.offset + i)) ids[i] = -1;
    });
    return ids;
  }

  /** Codes read as text on one side and as numbers on the other would otherwise match nothing, in silence. */
  #refuseUnlike(left: Data, c: number): void {
    const right = this.#columns[c]!;
    if (left.type === right.type || areComparable(plainType(left.type), right.type)) return;
    if (nullCount(left) === left.length || nullCount(right) === right.length) return;
    const [leftName, rightName] = [this.#keys.left[c]!, this.#keys.right[c]!];
    throw new ColumnError(
      `The keys can never match: left column ${JSON.stringify(leftName)} holds ${describeType(left.type)}, ` +
        `and right column ${JSON.stringify(rightName)} holds ${describeType(right.type)}`,
      leftName,
    );
  }
}

function keyColumns(batch: RecordBatch, keys: JoinKeys, side: keyof JoinKeys): Data[] {
  try {
    return keys[side].map((name) => columnNamed(batch, name));
  } catch (error) {
    if (!(error instanceof ColumnError)) throw error;
    throw new ColumnError(`The ${side} input lacks a key. ${error.message}`, error.column);
  }
}
