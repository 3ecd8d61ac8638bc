import type { RecordBatch, Table } from "apache-arrow";
import { ColumnMatcher } from "../column-matcher.ts";
import { fieldNames } from "../column-types.ts";
import { conform, emptyBatch } from "../conform.ts";
import { columnNamed } from "../missing-column.ts";
import { take } from "../take.ts";
import { takeColumn } from "../take-column.ts";
import { batchFromColumns, withColumns } from "../with-columns.ts";
import { JoinIndex, type JoinKeys } from "./join-index.ts";

export interface JoinOptions {
  readonly how: "inner" | "left" | "right" | "full" | "cross";
  readonly nullsMatch: boolean;
  readonly rightKeys: boolean;
  readonly suffix: string;
}

/** Many matches for each row come out in batches of this size. */
const MOST_ROWS = 65_536;

/** One run of a join: left batches stream past the hashed right table. */
export class HashJoin {
  readonly #index: JoinIndex;
  readonly #options: JoinOptions;
  /** Keys with one name on both sides. They become one column. */
  readonly #shared: readonly string[];
  /** The right columns that are left out. */
  readonly #dropped: readonly string[];
  /** Only where unmatched right rows are kept. */
  readonly #unmatched: { readonly isMatched: Uint8Array; readonly left: ColumnMatcher } | undefined;
  #hasLeft = false;

  constructor(right: Table, keys: JoinKeys, options: JoinOptions) {
    this.#index = JoinIndex.of(right, keys);
    this.#options = options;
    this.#shared = keys.left.filter((name, c) => name === keys.right[c]);
    this.#dropped = options.rightKeys ? [] : keys.right.filter((name) => !this.#shared.includes(name));
    if (options.how === "right" || options.how === "full") {
      const isMatched = new Uint8Array(this.#index.batch.numRows);
      this.#unmatched = { isMatched, left: new ColumnMatcher("merge") };
    }
  }

  /** Gives at least one batch, so that the columns are known. */
  *probe(left: RecordBatch): Generator<RecordBatch> {
    const { how, nullsMatch } = this.#options;
    const { starts, rows } = this.#index;
    const keepsLeft = how === "left" || how === "full";
    const ids = this.#index.find(left, nullsMatch);
    this.#hasLeft = true;
    this.#unmatched?.left.add(left);
    let remaining = 0;
    for (let i = 0; i < ids.length; i++)
      remaining += ids[i]! < 0 ? Number(keepsLeft) : starts[ids[i]! + 1]! - starts[ids[i]!]!;
    const cursor = { row: 0, match: 0 };
    do {
      const size = Math.min(remaining, MOST_ROWS);
      const pairs = { left: new Int32Array(size), right: new Int32Array(size) };
      fillPairs(pairs, cursor, ids, { starts, rows }, keepsLeft);
      const isMatched = this.#unmatched?.isMatched;
      if (isMatched) for (const row of pairs.right) if (row >= 0) isMatched[row] = 1;
      yield this.#withRight(take(left, pairs.left), pairs.right, keepsLeft);
      remaining -= size;
    } while (remaining > 0);
  }

  /** The right rows that nothing matched, where they are kept. */
  finish(): RecordBatch | undefined {
    const right = this.#index.batch;
    if (!this.#unmatched) return this.#hasLeft ? undefined : this.#rightAlone(emptyBatch(right.schema));
    const { isMatched, left } = this.#unmatched;
    if (!left.schema) return this.#rightAlone(right);
    const rows: number[] = [];
    for (let row = 0; row < isMatched.length; row++) if (!isMatched[row]) rows.push(row);
    if (rows.length === 0) return undefined;
    const gaps = take(emptyBatch(left.schema), new Int32Array(rows.length).fill(-1));
    const keys = this.#shared.map((name) => takeColumn(columnNamed(right, name), rows, false));
    const keyed = withColumns(gaps, this.#shared, keys);
    // The keys now come from the right, and must share a column with those from the left.
    left.add(keyed);
    return this.#withRight(conform(keyed, left.schema), rows, false);
  }

  /** For a left input that did not even tell its columns. */
  #rightAlone(right: RecordBatch): RecordBatch | undefined {
    if (right.numCols === 0) return undefined;
    const names = fieldNames(right.schema.fields).filter((name) => !this.#dropped.includes(name));
    const columns = names.map((name) => columnNamed(right, name));
    return batchFromColumns(names, columns, right.numRows);
  }

  #withRight(left: RecordBatch, rows: ArrayLike<number>, hasGaps: boolean): RecordBatch {
    const right = this.#index.batch;
    const leftNames = fieldNames(left.schema.fields);
    const rightNames = fieldNames(right.schema.fields);
    const names = [...leftNames];
    const columns = [...left.data.children];
    rightNames.forEach((name, c) => {
      if (this.#dropped.includes(name)) return;
      if (leftNames.includes(name)) {
        if (this.#shared.includes(name)) return;
        while (names.includes(name) || rightNames.includes(name)) name += this.#options.suffix;
      }
      names.push(name);
      columns.push(takeColumn(right.data.children[c]!, rows, hasGaps));
    });
    return batchFromColumns(names, columns, rows.length);
  }
}

interface Pairs {
  readonly left: Int32Array;
  readonly right: Int32Array;
}

/** Fills in the next pairs of matching rows, and moves the cursor past them. */
function fillPairs(
  { left, right }: Pairs,
  cursor: { row: number; match: number },
  ids: Int32Array,
  { starts, rows }: Pick<JoinIndex, "starts" | "rows">,
  keepsLeft: boolean,
): void {
  let { row, match } = cursor;
  for (let at = 0; at < left.length;) {
    const id = ids[row]!;
    if (id >= 0 || keepsLeft) {
      left[at] = row;
      right[at++] = id < 0 ? -1 : rows[starts[id]! + match++]!;
    }
    if (id < 0 || starts[id]! + match === starts[id + 1]) {
      row++;
      match = 0;
    }
  }
  cursor.row = row;
  cursor.match = match;
}
