import {
  RecordBatchStreamWriter,
  type DataType,
  type Field,
  type RecordBatch,
  type Schema,
} from "apache-arrow";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { plainType } from "../../tables/column-types.ts";
import { plainColumn } from "../../tables/plain-column.ts";
import { toJson } from "../../tables/to-json.ts";
import type { Encoding } from "../codec.ts";
import { arrowSchemaKey } from "./from-parquet.ts";
import { toParquet } from "./to-parquet.ts";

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
        const read = reader(plainColumn(data.children[at]!));
        const values = [];
        for (let row = 0; row < data.length; row++) values.push(read(row));
        // The writer's dictionary takes -0 and 0 for one value.
        const hasFloats = elements.some(({ type }) => type === "DOUBLE" || type === "FLOAT");
        return {
          name: elements[0]!.name,
          data: values,
          ...(hasFloats ? { encoding: "PLAIN" as const } : {}),
        };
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

/** As Base64 of an IPC stream without batches. */
function encodeSchema(schema: Schema): string {
  const writer = new RecordBatchStreamWriter();
  writer.reset(undefined, schema);
  return toJson(writer.finish().toUint8Array(true)) as string;
}
