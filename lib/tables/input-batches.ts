// A caller's rows as batches, in whichever form they come.
import { RecordBatch, Table } from "apache-arrow";
import { isRow } from "./batch-from-rows.ts";
import { fromArrow } from "./from-arrow.ts";
import { sameColumnsThroughout } from "./same-columns-throughout.ts";
import { toBatches } from "./to-batches.ts";

type Piece = object | readonly object[] | RecordBatch | Table;

/** Rows, an Arrow table, or an iterable of rows or of batches of them. */
export type InputRows = Table | RecordBatch | Iterable<Piece> | AsyncIterable<Piece>;

/** Rows that come singly are gathered: few at first, for a reader that needs few, then twice as many each time. */
const BATCH_ROWS = { first: 16, most: 4096 };

export function isInputRows(value: unknown): value is InputRows {
  return (
    typeof value === "object" && value !== null && (Symbol.iterator in value || Symbol.asyncIterator in value)
  );
}

const isBatch = (value: unknown): boolean =>
  Array.isArray(value) || RecordBatch.isRecordBatch(value) || Table.isTable(value);

/** Pulls only as it is pulled, and closes the caller's iterator when it is closed. */
export async function* inputBatches(given: InputRows): AsyncGenerator<RecordBatch, void> {
  const isWhole = Array.isArray(given) ? !isBatch(given[0]) : isBatch(given);
  if (isWhole) return yield* toBatches(given);
  const fit = sameColumnsThroughout();
  const rows: unknown[] = [];
  let size = BATCH_ROWS.first;
  for await (const piece of given as AsyncIterable<unknown>) {
    // A copy, since a generator may hand out one object again and again.
    if (!isBatch(piece)) rows.push(isRow(piece) ? { ...fromArrow(piece) } : piece);
    if (!isBatch(piece) && rows.length < size) continue;
    yield* toBatches(rows.splice(0)).map(fit);
    if (isBatch(piece)) yield* toBatches(piece).map(fit);
    size = Math.min(2 * size, BATCH_ROWS.most);
  }
  yield* toBatches(rows).map(fit);
}
