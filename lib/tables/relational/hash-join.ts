import type { RecordBatch } from "apache-arrow";
import { BATCH_ROWS, batchEnd, bytesOf, widestRow } from "../batch-size.ts";
import { ColumnMatcher } from "../column-matcher.ts";
import { fieldNames } from "../column-types.ts";
import { conform, emptyBatch } from "../conform.ts";
import { columnNamed } from "../missing-column.ts";
import { take } from "../take.ts";
import { batchFromColumns, withColumns } from "../with-columns.ts";
import { type JoinIndex, type JoinKeys, sharedKeys } from "./join-index.ts";

export interface JoinOptions {
  readonly how: "inner" | "left" | "right" | "full" | "cross";
  readonly nullsMatch: boolean;
  readonly rightKeys: boolean;
  readonly suffix: string;
}

/** One run of a join: left batches stream past the hashed right table. */
export class HashJoin {
  readonly #index: JoinIndex;
  readonly #options: JoinOptions;
  readonly #shared: readonly string[];
  /** The right columns that are left out. */
  readonly #dropped: readonly string[];
  /** Only where unmatched right rows are kept. */
  readonly #unmatched: { readonly isMatched: Uint8Array; readonly left: ColumnMatcher } | undefined;
  #hasLeft = false;

  constructor(index: JoinIndex, keys: JoinKeys, options: JoinOptions) {
    this.#index = index;
    this.#options = options;
    this.#shared = sharedKeys(keys);
    this.#dropped = options.rightKeys ? [] : keys.right.filter((name) => !this.#shared.includes(name));
    if (options.how === "right" || options.how === "full") {
      const isMatched = new Uint8Array(index.table.numRows);
      this.#unmatched = { isMatched, left: new ColumnMatcher("merge") };
    }
  }

  /** Gives at least one batch, so that the columns are known. */
  *probe(left: RecordBatch): Generator<RecordBatch> {
    const { how, nullsMatch } = this.#options;
    const { starts, rows, table, payload } = this.#index;
    // A batch without rows may lack the keys.
    const right = left.numRows > 0 ? payload : table;
    const keepsLeft = how === "left" || how === "full";
    const ids = this.#index.find(left, nullsMatch);
    this.#hasLeft = true;
    this.#unmatched?.left.add(left);
    let remaining = 0;
    for (let i = 0; i < ids.length; i++)
      remaining += ids[i]! < 0 ? Number(keepsLeft) : starts[ids[i]! + 1]! - starts[ids[i]!]!;
    const cursor = { row: 0, match: 0 };
    const widest = widestRow(left) + right.widestRow;
    do {
      const size = Math.min(remaining, BATCH_ROWS);
      const pairs = { left: new Int32Array(size), right: new Int32Array(size) };
      fillPairs(pairs, cursor, ids, { starts, rows }, keepsLeft);
      const isMatched = this.#unmatched?.isMatched;
      if (isMatched) for (const row of pairs.right) if (row >= 0) isMatched[row] = 1;
      const bytesAt = (at: number): number =>
        bytesOf(left, pairs.left[at], pairs.left[at]! + 1) + right.bytesAt(pairs.right[at]!);
      let start = 0;
      do {
        const end = batchEnd(start, size, widest, bytesAt);
        const part = (all: Int32Array): Int32Array => (end - start === size ? all : all.subarray(start, end));
        yield this.#sideBySide(take(left, part(pairs.left)), right.take(part(pairs.right)));
        start = end;
      } while (start < size);
      remaining -= size;
    } while (remaining > 0);
  }

  /** The right rows that nothing matched, where they are kept. */
  *finish(): Generator<RecordBatch> {
    const { table } = this.#index;
    if (!this.#hasLeft) {
      yield* this.#rightAlone(this.#unmatched ? table.parts : [emptyBatch(table.schema)]);
      return;
    }
    if (!this.#unmatched) return;
    const { isMatched, left } = this.#unmatched;
    const rows = Int32Array.from(isMatched.keys()).filter((row) => !isMatched[row]);
    if (rows.length === 0) return;
    for (const right of table.takeInBatches(rows)) {
      const gaps = take(emptyBatch(left.schema!), new Int32Array(right.numRows).fill(-1));
      const keys = this.#shared.map((name) => columnNamed(right, name));
      const keyed = withColumns(gaps, this.#shared, keys);
      // The keys now come from the right, and must share a column with those from the left.
      left.add(keyed);
      yield this.#sideBySide(conform(keyed, left.schema!), right);
    }
  }

  /** For a left input that did not even tell its columns. */
  *#rightAlone(parts: readonly RecordBatch[]): Generator<RecordBatch> {
    for (const right of parts) {
      const names = fieldNames(right.schema.fields).filter((name) => !this.#dropped.includes(name));
      const columns = names.map((name) => columnNamed(right, name));
      if (right.numCols > 0) yield batchFromColumns(names, columns, right.numRows);
    }
  }

  #sideBySide(left: RecordBatch, right: RecordBatch): RecordBatch {
    const { suffix } = this.#options;
    const leftNames = fieldNames(left.schema.fields);
    const rightNames = fieldNames(right.schema.fields);
    const names = [...leftNames];
    const columns = [...left.data.children];
    rightNames.forEach((given, c) => {
      if (this.#dropped.includes(given)) return;
      let name = given;
      if (leftNames.includes(name)) {
        if (this.#shared.includes(name)) return;
        for (let n = 1; names.includes(name) || rightNames.includes(name); n++)
          name = suffix.includes("{n}") ? given + suffix.replace("{n}", String(n)) : name + suffix;
      }
      names.push(name);
      columns.push(right.data.children[c]!);
    });
    return batchFromColumns(names, columns, right.numRows);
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
