import { Data, RecordBatch, type Schema, Struct } from "apache-arrow";

const rowTypes = new WeakMap<Schema, Struct>();
const NO_METADATA = new Map<string, string>();

/** Arrow's own constructor copies the schema, which takes longer than a loop's whole iteration. */
export function batchOf(schema: Schema, columns: readonly Data[], length: number): RecordBatch {
  let rowType = rowTypes.get(schema);
  if (!rowType) rowTypes.set(schema, (rowType = new Struct(schema.fields)));
  for (const column of columns) {
    if (column.length !== length)
      throw new RangeError(`A column of ${column.length} cells is in a batch of ${length} rows`);
  }
  const batch = Object.create(RecordBatch.prototype) as { schema: Schema; data: Data; _metadata: unknown };
  batch.schema = schema;
  batch.data = new Data(rowType, 0, length, 0, undefined, columns as Data[]);
  batch._metadata = NO_METADATA;
  return batch as unknown as RecordBatch;
}
