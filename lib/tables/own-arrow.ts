// A table may come from another copy of Arrow, whose types our copy's writers would take for others, in silence.
// And one that Arrow alone has read lacks the mark on its `json` types.
import * as arrow from "apache-arrow";
import { Data, DataType, Field, type RecordBatch, Schema, Type, Vector } from "apache-arrow";
import { batchOf } from "./batch-of.ts";
import { fieldFor, isJson, markedType } from "./column-types.ts";

const CLASSES = new Map<Type, { prototype: object }>([
  [Type.Null, arrow.Null],
  [Type.Bool, arrow.Bool],
  [Type.Int, arrow.Int],
  [Type.Float, arrow.Float],
  [Type.Decimal, arrow.Decimal],
  [Type.Utf8, arrow.Utf8],
  [Type.LargeUtf8, arrow.LargeUtf8],
  [Type.Utf8View, arrow.Utf8View],
  [Type.Binary, arrow.Binary],
  [Type.LargeBinary, arrow.LargeBinary],
  [Type.BinaryView, arrow.BinaryView],
  [Type.FixedSizeBinary, arrow.FixedSizeBinary],
  [Type.Date, arrow.Date_],
  [Type.Time, arrow.Time],
  [Type.Timestamp, arrow.Timestamp],
  [Type.Duration, arrow.Duration],
  [Type.Interval, arrow.Interval],
  [Type.List, arrow.List],
  [Type.LargeList, arrow.LargeList],
  [Type.FixedSizeList, arrow.FixedSizeList],
  [Type.Struct, arrow.Struct],
  [Type.Map, arrow.Map_],
  [Type.Union, arrow.Union],
  [Type.Dictionary, arrow.Dictionary],
]);

const isOwn = (field: Field<DataType>): boolean =>
  field.type instanceof DataType &&
  markedType(field) === field.type &&
  (field.type.children ?? []).every(isOwn);
/** A loop may be handed one table again and again, and what has not changed is known by its columns. */
const adopted = new WeakMap<RecordBatch, RecordBatch>();

export function ownSchema(schema: Schema): Schema {
  return schema.fields.every(isOwn) ? schema : new Schema(schema.fields.map(ownField));
}

/** The same buffers, in our copy's classes. */
export function ownBatch(batch: RecordBatch): RecordBatch {
  if (batch.schema.fields.every(isOwn)) return batch;
  if (!adopted.has(batch)) {
    const schema = ownSchema(batch.schema);
    adopted.set(batch, batchOf(schema, ownColumns(batch.data.children, schema.fields), batch.numRows));
  }
  return adopted.get(batch)!;
}

function ownField(field: Field<DataType>): Field {
  const type = ownType(markedType(field));
  return isJson(type) ? fieldFor(field.name, type) : new Field(field.name, type, field.nullable);
}

function ownType(type: DataType): DataType {
  const prototype = CLASSES.get(type.typeId)?.prototype;
  if (!prototype)
    throw new TypeError(`A table from another version of Arrow has the unknown type ${type.typeId}`);
  return Object.assign(
    Object.create(prototype) as DataType,
    type,
    type.children && { children: type.children.map(ownField) },
    DataType.isDictionary(type) && { dictionary: ownType(type.dictionary), indices: ownType(type.indices) },
  );
}

function ownColumns(columns: readonly Data[], fields: readonly Field<DataType>[]): Data[] {
  return columns.map((column, c) => ownData(column, fields[c]!.type));
}

function ownData(data: Data, type: DataType): Data {
  const { offset, length, nullCount, children, dictionary, variadicBuffers } = data;
  const entries =
    dictionary && new Vector(dictionary.data.map((chunk) => ownData(chunk, ownType(chunk.type))));
  return new Data(
    type,
    offset,
    length,
    nullCount,
    data.buffers,
    ownColumns(children, type.children ?? []),
    entries,
    variadicBuffers,
  );
}
