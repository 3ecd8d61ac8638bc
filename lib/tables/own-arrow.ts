// A table may come from another copy of Arrow, whose types our copy's writers would take for others, in silence.
import * as arrow from "apache-arrow";
import { Data, DataType, Field, type RecordBatch, Schema, Type, Vector } from "apache-arrow";
import { batchOf } from "./batch-of.ts";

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

const isOwn = ({ type }: Field): boolean => type instanceof DataType;
/** A loop may be handed one table again and again, and what has not changed is known by its columns. */
const adopted = new WeakMap<RecordBatch, RecordBatch>();

export function ownSchema(schema: Schema): Schema {
  return schema.fields.every(isOwn) ? schema : new Schema(schema.fields.map(ownField));
}

/** The same buffers, in our copy's classes. */
export function ownBatch(batch: RecordBatch): RecordBatch {
  if (batch.schema.fields.every(isOwn)) return batch;
  if (!adopted.has(batch))
    adopted.set(batch, batchOf(ownSchema(batch.schema), batch.data.children.map(ownData), batch.numRows));
  return adopted.get(batch)!;
}

function ownField({ name, type, nullable }: Field): Field {
  return new Field(name, ownType(type as DataType), nullable);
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

function ownData(data: Data): Data {
  const { type, offset, length, nullCount, children, dictionary, variadicBuffers } = data;
  const entries = dictionary && new Vector(dictionary.data.map(ownData));
  return new Data(
    ownType(type),
    offset,
    length,
    nullCount,
    data.buffers,
    children.map(ownData),
    entries,
    variadicBuffers,
  );
}
