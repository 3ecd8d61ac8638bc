// What each iteration of an `each` loop gets.
import type { RecordBatch, Table } from "apache-arrow";
import type { Variables } from "../../snippets/host.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { groupRows } from "../../tables/group-rows.ts";
import { take } from "../../tables/take.ts";
import type { Each } from "../../operators/loop-start.ts";

export interface Parts {
  readonly count: number;
  rows(iteration: number): readonly RecordBatch[];
  variables(iteration: number): Variables;
}

const counterOnly = (i: number): Variables => ({ i });

export function splitEach(each: Each, table: Table): Parts {
  if (table.numRows === 0) return { count: 0, rows: () => [], variables: counterOnly };
  if ("times" in each) return { count: each.times, rows: () => table.batches, variables: counterOnly };
  if ("rows" in each) {
    const size = each.rows;
    return {
      count: Math.ceil(table.numRows / size),
      rows: (i) => table.slice(i * size, (i + 1) * size).batches,
      variables: counterOnly,
    };
  }
  const [only, ...more] = table.batches;
  const whole = only && more.length === 0 ? only : concatBatches(table.batches);
  const { keys, rows } = groupRows(whole, each.group);
  return {
    count: keys.length,
    rows: (i) => [take(whole, rows[i] ?? [])],
    variables: (i) => ({ i, key: keys[i] }),
  };
}
