// The Arrow type of each Parquet column, and how its bare values become Arrow's.
// hyparquet gives each group as an object keyed by its fields' positions.
import * as arrow from "apache-arrow";
import { DataType, Field, TimeUnit } from "apache-arrow";
import type { SchemaElement, SchemaTree } from "hyparquet";
import { decimalOf, fieldFor, JSON_TYPE } from "../../tables/column-types.ts";
import { uuidText } from "../../tables/uuid-text.ts";
import type { Stored } from "../build-data.ts";

/** The key of an Arrow field's metadata that holds its Parquet field id, as in pyarrow. */
export const fieldIdKey = "PARQUET:field_id";
/** Where Arrow's libraries keep what Parquet cannot say: time zones, and that integers are durations. */
export const arrowSchemaKey = "ARROW:schema";

type Convert = (bare: never) => Stored;

interface Mapping {
  readonly type: DataType;
  /** Never sees null. Absent where the bare value is the stored one. */
  readonly convert?: Convert | undefined;
}

export interface ArrowColumn {
  readonly field: Field<DataType>;
  readonly convert: (bare: unknown) => Stored;
  readonly isStoredAsIs: boolean;
}

/** What an INT96 timestamp is read in. It holds nanoseconds of any year, which no Arrow type does. */
type Int96 = "nanoseconds" | "microseconds";

export class BeyondNanoseconds extends Error {}

/** `original` is the column's type in the file's Arrow schema, if it has one. */
export function fromParquet(
  node: SchemaTree,
  original?: DataType,
  int96: Int96 = "nanoseconds",
): ArrowColumn {
  const repeated = node.element.repetition_type === "REPEATED";
  return columnOf(
    node.element,
    repeated ? listOf(itemOf(node, undefined, int96)) : mappingOf(node, original, int96),
  );
}

function columnOf({ name, field_id: id }: SchemaElement, { type, convert }: Mapping): ArrowColumn {
  const field = fieldFor(name, type);
  if (id !== undefined) field.metadata.set(fieldIdKey, String(id));
  return {
    field,
    convert: (bare) =>
      bare === null || bare === undefined ? null : convert ? convert(bare as never) : (bare as Stored),
    isStoredAsIs: !convert,
  };
}

/** One occurrence of a repeated node. */
function itemOf(node: SchemaTree, original: DataType | undefined, int96: Int96): ArrowColumn {
  return columnOf(node.element, mappingOf(node, original, int96));
}

function listOf({ field, convert }: ArrowColumn): Required<Mapping> {
  return {
    type: new arrow.List(field.clone({ name: "item" })),
    convert: (items: unknown[]) => items.map(convert),
  };
}

function mappingOf(node: SchemaTree, original: DataType | undefined, int96: Int96): Mapping {
  const { element, children } = node;
  if (element.type === "INT96") return int96Of(element.name, int96);
  if (element.type) return leafOf(element, original);
  const kind = element.logical_type?.type ?? element.converted_type;
  const [inner] = children;
  const innerOriginal = original?.children?.[0]?.type as DataType | undefined;
  const isCollection = kind === "LIST" || kind === "MAP" || kind === "MAP_KEY_VALUE";
  if (!isCollection || children.length !== 1 || inner?.element.repetition_type !== "REPEATED") {
    const columns = children.map((child, at) => fromParquet(child, original?.children?.[at]?.type, int96));
    return {
      type: new arrow.Struct(columns.map(({ field }) => field)),
      convert: (group: unknown[]) => columns.map(({ convert }, at) => convert(group[at])),
    };
  }
  // Old writers repeat the item itself, without a group around it.
  const isBare =
    inner.children.length !== 1 || ["array", `${element.name}_tuple`].includes(inner.element.name);
  const item = isBare
    ? itemOf(inner, innerOriginal, int96)
    : fromParquet(inner.children[0]!, innerOriginal, int96);
  const convert = (group: [unknown[][]]) => group[0].map((entry) => item.convert(isBare ? entry : entry[0]));
  if (kind === "LIST" || inner.children.length !== 2) return { type: listOf(item).type, convert };
  const [key, value] = item.field.type.children as Field<DataType>[];
  const entry = new arrow.Struct([
    key!.clone({ name: "key", nullable: false }),
    value!.clone({ name: "value" }),
  ]);
  return { type: new arrow.Map_(new Field("entries", entry as arrow.Map_["childType"], false)), convert };
}

const timeUnits = { MILLIS: TimeUnit.MILLISECOND, MICROS: TimeUnit.MICROSECOND, NANOS: TimeUnit.NANOSECOND };

function leafOf(element: SchemaElement, original: DataType | undefined): Mapping {
  const logical = element.logical_type ?? logicalTypeOf(element);
  switch (logical?.type) {
    case "NULL":
      return { type: new arrow.Null() };
    case "STRING":
    case "ENUM":
      return { type: new arrow.Utf8() };
    case "JSON":
      return { type: JSON_TYPE };
    case "DATE":
      return { type: new arrow.DateDay() };
    case "INTEGER":
      return { type: integerType(logical.bitWidth, logical.isSigned) };
    case "DECIMAL":
      return { type: decimalOf(logical.precision, logical.scale), convert: unscaledOf };
    case "TIME":
      // A time reads as a count of its unit, so seconds must not come back as milliseconds.
      if (DataType.isTime(original) && original.unit === TimeUnit.SECOND && logical.unit === "MILLIS") {
        return { type: original, convert: (milliseconds: number) => milliseconds / 1000 };
      }
      return { type: new arrow.Time(timeUnits[logical.unit], logical.unit === "MILLIS" ? 32 : 64) };
    case "TIMESTAMP": {
      const zone = (DataType.isTimestamp(original) && original.timezone) || "UTC";
      return { type: new arrow.Timestamp(timeUnits[logical.unit], logical.isAdjustedToUTC ? zone : null) };
    }
    case "FLOAT16":
      return { type: new arrow.Float16(), convert: (bytes: Uint8Array) => bytes[0]! | (bytes[1]! << 8) };
    case "UUID":
      return { type: new arrow.Utf8(), convert: uuidOf };
    default:
      return physicalOf(element, original);
  }
}

function physicalOf(
  { type, type_length: length = 0 }: SchemaElement,
  original: DataType | undefined,
): Mapping {
  switch (type) {
    case "BOOLEAN":
      return { type: new arrow.Bool() };
    case "INT32":
      return { type: new arrow.Int32() };
    case "INT64":
      return { type: DataType.isDuration(original) ? original : new arrow.Int64() };
    case "FLOAT":
      return { type: new arrow.Float32() };
    case "DOUBLE":
      return { type: new arrow.Float64() };
    case "FIXED_LEN_BYTE_ARRAY":
      return { type: new arrow.FixedSizeBinary(length) };
    default:
      return { type: new arrow.Binary() };
  }
}

function int96Of(name: string, unit: Int96): Mapping {
  if (unit === "nanoseconds") {
    return {
      type: new arrow.TimestampNanosecond(),
      convert(nanoseconds: bigint) {
        if (BigInt.asIntN(64, nanoseconds) === nanoseconds) return nanoseconds;
        throw new BeyondNanoseconds();
      },
    };
  }
  return {
    type: new arrow.TimestampMicrosecond(),
    convert(nanoseconds: bigint) {
      const microseconds = BigInt.asIntN(64, nanoseconds / 1000n);
      if (microseconds * 1000n === nanoseconds) return microseconds;
      throw new Error(
        `"${name}" holds both nanoseconds and years outside 1678 to 2261, which no one type keeps.`,
      );
    },
  };
}

/** What the annotation of older files means. */
function logicalTypeOf({
  converted_type: old,
  precision = 38,
  scale = 0,
}: SchemaElement): SchemaElement["logical_type"] {
  const [kind, detail] = old?.split("_") ?? [];
  if (kind === "UTF8") return { type: "STRING" };
  if (kind === "ENUM" || kind === "JSON" || kind === "DATE") return { type: kind };
  if (kind === "DECIMAL") return { type: kind, precision, scale };
  if (kind === "INT" || kind === "UINT")
    return { type: "INTEGER", bitWidth: Number(detail), isSigned: kind === "INT" };
  if (kind !== "TIME" && kind !== "TIMESTAMP") return undefined;
  return { type: kind, isAdjustedToUTC: true, unit: detail === "MILLIS" ? "MILLIS" : "MICROS" };
}

function integerType(bits: number, signed: boolean): DataType {
  const types = signed
    ? [arrow.Int8, arrow.Int16, arrow.Int32, arrow.Int64]
    : [arrow.Uint8, arrow.Uint16, arrow.Uint32, arrow.Uint64];
  return new types[Math.log2(bits) - 3]!();
}

/** Bytes are big-endian two's complement. */
function unscaledOf(bare: number | bigint | Uint8Array): bigint {
  if (typeof bare !== "object") return BigInt(bare);
  return BigInt.asIntN(
    8 * bare.length,
    bare.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
  );
}

function uuidOf(bytes: Uint8Array): string {
  return uuidText(Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""));
}
