// What each iteration of an `each` loop gets.
import type { DataType, RecordBatch, Table } from "apache-arrow";
import type { Variables } from "../../snippets/host.ts";
import type { Each } from "../../operators/loop-start.ts";
import { textsOf } from "../../tables/cell-reader.ts";
import { isJson } from "../../tables/column-types.ts";
import { rowsOf } from "../../tables/row-reader.ts";
import { type JsonTexts, withTypes } from "../../snippets/variable-types.ts";
import type { Row } from "../../tables/value.ts";
import { groupsOf } from "../../tables/groups-of.ts";

export interface Parts {
  readonly count: number;
  rows(iteration: number): readonly RecordBatch[];
  variables(iteration: number): Variables;
}

const counterOnly = (i: number): Variables => ({ i });

export function splitEach(each: Each, table: Table, warn: (message: string) => void = () => {}): Parts {
  if (table.numRows === 0) return { count: 0, rows: () => [], variables: counterOnly };
  if ("times" in each) return { count: each.times, rows: () => table.batches, variables: counterOnly };
  const types = Object.fromEntries(table.schema.fields.map(({ name, type }) => [name, type as DataType]));
  const hasJson = Object.values(types).some(isJson);
  const typed = (row: Row | undefined, rows: () => readonly RecordBatch[]): Row | undefined =>
    row && withTypes(row, types, hasJson ? firstJsonTexts(rows(), row) : undefined);
  const slice = (first: number, size: number): readonly RecordBatch[] =>
    table.slice(first, first + size).batches;
  if ("row" in each) {
    const variables = (i: number): Variables => ({
      i,
      [each.row]: typed(rowsOf(slice(i, 1))[0], () => slice(i, 1)),
    });
    return { count: table.numRows, rows: (i) => slice(i, 1), variables };
  }
  if ("window" in each) {
    const { window, step = 1 } = each;
    const count = Math.max(0, Math.floor((table.numRows - window) / step) + 1);
    return { count, rows: (i) => slice(i * step, window), variables: counterOnly };
  }
  if ("rows" in each) {
    const size = each.rows;
    return {
      count: Math.ceil(table.numRows / size),
      rows: (i) => slice(i * size, size),
      variables: counterOnly,
    };
  }
  const groups = groupsOf(table.batches, each.group, warn);
  return {
    count: groups.keys.length,
    rows: (i) => groups.rows(i),
    variables: (i) => ({ i, key: typed(groups.keys[i], () => groups.rows(i)) }),
  };
}

function firstJsonTexts(batches: readonly RecordBatch[], record: Row): JsonTexts {
  const { schema, data } = batches.find(({ numRows }) => numRows > 0)!;
  const texts = schema.fields.flatMap(({ name }, at) => {
    const column = data.children[at]!;
    const [text] = isJson(column.type) && Object.hasOwn(record, name) ? textsOf(column.slice(0, 1)) : [];
    return text ? [[name, text] as const] : [];
  });
  return Object.fromEntries(texts);
}
