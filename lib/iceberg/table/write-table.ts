import type { RecordBatch } from "apache-arrow";
import { matchBatches } from "../../tables/match-batches.ts";
import { plainSchema } from "../../tables/schema-of.ts";
import type { Files } from "../files/files.ts";
import { appendRows } from "./append-rows.ts";
import { emptyTable, type StoredTable } from "./stored-table.ts";

/** Writes rows as new data files, under names of their own. What it gives is JSON, and is what `readTable` takes. */
export async function writeTable(
  files: Files,
  name: string,
  rows: readonly RecordBatch[],
): Promise<StoredTable> {
  const batches = matchBatches(rows, "merge");
  const [first] = batches;
  return first ? appendRows(files, emptyTable(name), plainSchema(first.schema), batches) : emptyTable(name);
}
