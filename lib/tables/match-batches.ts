import type { RecordBatch } from "apache-arrow";
import { ColumnMatcher } from "./column-matcher.ts";
import { conform, emptyBatch } from "./conform.ts";
import { plainSchema } from "./schema-of.ts";

/** The batches that have rows, all in one plain schema. Without rows, one batch that tells the columns, if any came. */
export function matchBatches(batches: readonly RecordBatch[], rule: "strict" | "merge"): RecordBatch[] {
  if (batches.length === 0) return [];
  let schema = plainSchema(batches[0]!.schema);
  if (batches.some((batch) => batch.schema !== schema && plainSchema(batch.schema) !== schema)) {
    const matcher = new ColumnMatcher(rule);
    for (const batch of batches) matcher.add(batch);
    schema = matcher.schema!;
  }
  const matched: RecordBatch[] = [];
  for (const batch of batches) if (batch.numRows > 0) matched.push(conform(batch, schema));
  return matched.length > 0 ? matched : [batches[0]!.schema === schema ? batches[0]! : emptyBatch(schema)];
}
