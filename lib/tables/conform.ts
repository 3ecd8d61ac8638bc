import type { RecordBatch, Schema } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { bytesOf } from "./batch-size.ts";
import { widenColumn } from "./casting/widen-column.ts";
import { claimMemory } from "./claim-memory.ts";
import { inColumn } from "./column-error.ts";
import { nullColumn } from "./null-column.ts";
import { plainSchema } from "./schema-of.ts";

/** The batch in a `ColumnMatcher`'s schema: its columns cast, put in order, and filled up with nulls. */
export function conform(batch: RecordBatch, schema: Schema): RecordBatch {
  if (batch.schema === schema) return batch;
  claimMemory(bytesOf(batch));
  const { fields } = batch.schema;
  const { children, length } = batch.data;
  const columns = schema.fields.map(({ name, type }, i) => {
    const column = children[fields[i]?.name === name ? i : fields.findIndex((field) => field.name === name)];
    try {
      return column && length > 0 ? widenColumn(column, type) : nullColumn(type, length);
    } catch (error) {
      throw inColumn(name, error);
    }
  });
  return batchOf(schema, columns, length);
}

/** A batch without rows, which tells these columns. */
export function emptyBatch(schema: Schema): RecordBatch {
  const plain = plainSchema(schema);
  return batchOf(
    plain,
    plain.fields.map((field) => nullColumn(field.type, 0)),
    0,
  );
}
