import {
  type Data,
  RecordBatchStreamWriter,
  DataType,
  type Field,
  type RecordBatch,
  Schema,
} from "apache-arrow";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { childTypes, listOf, plainType, withChildTypes } from "../../tables/column-types.ts";
import { plainColumn } from "../../tables/plain-column.ts";
import { toJson } from "../../tables/to-json.ts";
import type { Encoding } from "../codec.ts";
import { arrowSchemaKey } from "./from-parquet.ts";
import { toParquet } from "./to-parquet.ts";

/** The writer's dictionary takes -0 and 0 for one value, and Spark refuses the runs that it writes booleans in. */
const PLAIN_TYPES = new Set<string | undefined>(["DOUBLE", "FLOAT", "BOOLEAN"]);

export const parquetEncoding: Encoding = { typed: true, createEncoder: createParquetEncoder };

/**
 * Each batch becomes a row group, and the parts given, in order, are the file. Field ids come from the
 * metadata of the schema's fields, under `fieldIdKey`; a batch needs only the same types in the same order.
 */
export function createParquetEncoder(schema: Schema): {
  encode(batch: RecordBatch): Uint8Array;
  finish(): Uint8Array;
} {
  const columns = schema.fields.map((field: Field<DataType>) =>
    toParquet(field.clone({ type: plainType(field.type) })),
  );
  const bytes = new ByteWriter();
  const writer = new ParquetWriter({
    writer: bytes,
    schema: [
      { name: "schema", num_children: columns.length },
      ...columns.flatMap(({ elements }) => elements),
    ],
    kvMetadata: [{ key: arrowSchemaKey, value: encodeSchema(schema) }],
  });
  const take = () => {
    const part = new Uint8Array(bytes.getBuffer());
    bytes.index = 0;
    return part;
  };
  return {
    encode({ data }) {
      if (data.length === 0) return take();
      if (columns.length === 0) throw new Error("its rows have no columns, which Parquet cannot hold.");
      const columnData = columns.map(({ elements, reader }, at) => {
        const column = plainColumn(data.children[at]!);
        const values = floatsOf(column) ?? cellsOf(reader(column), data.length);
        const isPlain = elements.some(({ type }) => PLAIN_TYPES.has(type));
        return { name: elements[0]!.name, data: values, ...(isPlain ? { encoding: "PLAIN" as const } : {}) };
      });
      void writer.write({ columnData, rowGroupSize: data.length });
      return take();
    },
    finish() {
      void writer.finish();
      return take();
    },
  };
}

/** The writer takes these as they lie, and a list of them would be an object for each number. */
function floatsOf({ type, values, length, nullCount }: Data): Float64Array | undefined {
  const isWhole = DataType.isFloat(type) && values instanceof Float64Array && nullCount === 0;
  return isWhole ? values.subarray(0, length) : undefined;
}

function cellsOf(read: (row: number) => unknown, length: number): unknown[] {
  const cells: unknown[] = [];
  for (let row = 0; row < length; row++) cells.push(read(row));
  return cells;
}

/** As Base64 of an IPC stream without batches. */
function encodeSchema(schema: Schema): string {
  const writer = new RecordBatchStreamWriter();
  writer.reset(
    undefined,
    new Schema(schema.fields.map((field) => field.clone({ type: storedType(field.type) }))),
  );
  return toJson(writer.finish().toUint8Array(true)) as string;
}

/** pyarrow cannot read a null where it is told to expect a list of a fixed size. */
function storedType(columnType: DataType): DataType {
  const type = plainType(columnType);
  const children = childTypes(type).map(storedType);
  if (children.length === 0) return type;
  return DataType.isFixedSizeList(type) ? listOf(children[0]!) : withChildTypes(type, children);
}
