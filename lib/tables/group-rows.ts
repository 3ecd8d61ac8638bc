import type { RecordBatch } from "apache-arrow";
import { recordReader } from "./cell-reader.ts";
import { KeyIds, rowsById } from "./key-ids.ts";
import { columnNamed } from "./missing-column.ts";
import type { Row } from "./value.ts";

/** Each group's key and rows, in first-seen order. Null is a key like any other, and so is NaN. */
export function groupRows(
  batch: RecordBatch,
  columns: readonly string[],
): { keys: Row[]; rows: Uint32Array[] } {
  if (batch.numRows === 0) return { keys: [], rows: [] };
  const keyColumns = columns.map((name) => columnNamed(batch, name));
  const keyIds = new KeyIds();
  const { starts, rows } = rowsById(keyIds.add(keyColumns, batch.numRows), keyIds.size);
  const groups = Array.from({ length: keyIds.size }, (_, id) => rows.subarray(starts[id], starts[id + 1]));
  const readKey = recordReader(columns, keyColumns);
  return { keys: groups.map((group) => readKey(group[0]!)), rows: groups };
}
