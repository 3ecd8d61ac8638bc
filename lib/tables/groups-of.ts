import type { RecordBatch } from "apache-arrow";
import { recordReader } from "./cell-reader.ts";
import { firstRows, KeyIds, rowsById } from "./key-ids.ts";
import { columnNamed } from "./missing-column.ts";
import type { Row } from "./value.ts";
import { endToEnd, WholeTable } from "./whole-table.ts";

export interface Groups {
  readonly keys: readonly Row[];
  rows(group: number): RecordBatch[];
}

/** Each group's key and rows, in first-seen order. Null is a key like any other, and so is NaN. */
export function groupsOf(
  batches: readonly RecordBatch[],
  names: readonly string[],
  warn: (message: string) => void,
): Groups {
  const table = new WholeTable(batches);
  const keyIds = new KeyIds();
  const keys: Row[] = [];
  const ids = table.parts.map((part) => {
    const columns = names.map((name) => columnNamed(part, name));
    const partIds = keyIds.add(columns, part.numRows);
    const readKey = recordReader(names, columns);
    for (const row of firstRows(partIds, keys.length, keyIds.size)) keys.push(readKey(row));
    return partIds;
  });
  keyIds.warnOfTwins(names, { warn });
  const { starts, rows } = rowsById(endToEnd(ids), keyIds.size);
  return { keys, rows: (id) => [...table.takeInBatches(rows.subarray(starts[id], starts[id + 1]))] };
}
