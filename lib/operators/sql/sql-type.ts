// Which Arrow types stand for DuckDB's. Each column is recast to one of them, whose buffers can then be copied.
import type { LogicalType, Type as SqlTypeId } from "@duckdb/node-bindings";
import * as arrow from "apache-arrow";
import { DataType, TimeUnit, Type } from "apache-arrow";
import { ColumnError } from "../../tables/column-error.ts";
import * as types from "../../tables/column-types.ts";
import { duckdb } from "./duckdb.ts";

const { childTypes, decimalOf, fieldNames, typeKey, withChildTypes } = types;
const { Type: Sql } = duckdb;

/** By DuckDB's number, with the name that `CREATE TABLE` takes. */
const LEAVES: [id: SqlTypeId, name: string, type: DataType][] = [
  [Sql.SQLNULL, '"NULL"', types.NULL],
  [Sql.BOOLEAN, "BOOLEAN", types.BOOL],
  [Sql.TINYINT, "TINYINT", new arrow.Int8()],
  [Sql.SMALLINT, "SMALLINT", new arrow.Int16()],
  [Sql.INTEGER, "INTEGER", types.INT32],
  [Sql.BIGINT, "BIGINT", types.INT64],
  [Sql.UTINYINT, "UTINYINT", new arrow.Uint8()],
  [Sql.USMALLINT, "USMALLINT", new arrow.Uint16()],
  [Sql.UINTEGER, "UINTEGER", new arrow.Uint32()],
  [Sql.UBIGINT, "UBIGINT", types.UINT64],
  [Sql.FLOAT, "FLOAT", new arrow.Float32()],
  [Sql.DOUBLE, "DOUBLE", types.FLOAT64],
  // The two share a number, for which the later one stands.
  [Sql.VARCHAR, "JSON", types.JSON_TYPE],
  [Sql.VARCHAR, "VARCHAR", types.TEXT],
  [Sql.BLOB, "BLOB", types.BINARY],
  [Sql.DATE, "DATE", types.DAY],
  [Sql.TIME, "TIME", new arrow.TimeMicrosecond()],
  [Sql.TIME_NS, "TIME_NS", new arrow.TimeNanosecond()],
  [Sql.INTERVAL, "INTERVAL", new arrow.DurationMicrosecond()],
  [Sql.TIMESTAMP_S, "TIMESTAMP_S", new arrow.TimestampSecond()],
  [Sql.TIMESTAMP_MS, "TIMESTAMP_MS", new arrow.TimestampMillisecond()],
  [Sql.TIMESTAMP, "TIMESTAMP", new arrow.TimestampMicrosecond()],
  [Sql.TIMESTAMP_NS, "TIMESTAMP_NS", new arrow.TimestampNanosecond()],
  [Sql.TIMESTAMP_TZ, "TIMESTAMPTZ", new arrow.TimestampMicrosecond("UTC")],
  [Sql.TIMESTAMP_TZ_NS, "TIMESTAMPTZ_NS", new arrow.TimestampNanosecond("UTC")],
];
const byKey = new Map(LEAVES.map((leaf) => [typeKey(leaf[2]), leaf]));
const byId = new Map(LEAVES.map(([id, , type]) => [id, type]));

export function leafType(id: SqlTypeId): DataType | undefined {
  return byId.get(id);
}

/** The type in which DuckDB holds a column of this plain type. Throws a `ColumnError` if there is none. */
export function sqlType(type: DataType): DataType {
  if (byKey.has(typeKey(type))) return type;
  if (DataType.isDecimal(type)) {
    const scale = Math.max(type.scale, 0);
    const digits = Math.max(type.precision - type.scale, 0) + scale;
    return decimalOf(Math.min(digits, types.MOST_NARROW_DIGITS), Math.min(scale, types.MOST_NARROW_DIGITS));
  }
  if (DataType.isTimestamp(type))
    return leafType(type.unit === TimeUnit.NANOSECOND ? Sql.TIMESTAMP_TZ_NS : Sql.TIMESTAMP_TZ)!;
  if (DataType.isStruct(type)) checkNames(fieldNames(type.children), "field");
  if (DataType.isFixedSizeList(type) && (type.listSize < 1 || type.listSize > LONGEST_ARRAY))
    return types.listOf(sqlType(type.valueType));
  if ([Type.List, Type.FixedSizeList, Type.Struct, Type.Map].includes(type.typeId))
    return withChildTypes(type, childTypes(type).map(sqlType));
  const id = NEAREST[type.typeId];
  if (id === undefined) throw new ColumnError(`SQL has no type for Arrow's ${typeKey(type)}`);
  return leafType(id)!;
}

/** DuckDB's limit is 100,000, but it sets aside room for 2,048 arrays at a time. */
const LONGEST_ARRAY = 8192;

const NEAREST: Partial<Record<Type, SqlTypeId>> = {
  [Type.Float]: Sql.FLOAT,
  [Type.FixedSizeBinary]: Sql.BLOB,
  [Type.Date]: Sql.DATE,
  [Type.Time]: Sql.TIME,
  [Type.Duration]: Sql.INTERVAL,
};

export function checkNames(names: readonly string[], what: "column" | "field" | "table"): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    if (name === "" || name.includes("\0"))
      throw new ColumnError(`SQL cannot name a ${what} ${JSON.stringify(name)}`);
    const folded = name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    const twin = seen.get(folded);
    if (twin !== undefined)
      throw new ColumnError(
        `SQL takes the ${what}s ${JSON.stringify(twin)} and ${JSON.stringify(name)} for one`,
      );
    seen.set(folded, name);
  }
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** How a type that `sqlType` gave is written in a statement. */
export function typeText(type: DataType): string {
  const children = childTypes(DataType.isMap(type) ? type.childType : type).map(typeText);
  if (DataType.isDecimal(type)) return `DECIMAL(${type.precision}, ${type.scale})`;
  if (DataType.isList(type)) return `${children[0]}[]`;
  if (DataType.isFixedSizeList(type)) return `${children[0]}[${type.listSize}]`;
  if (DataType.isMap(type)) return `MAP(${children.join(", ")})`;
  if (!DataType.isStruct(type)) return byKey.get(typeKey(type))![1];
  const fields = type.children.map(({ name }, c) => `${quoted(name)} ${children[c]}`);
  return fields.length > 0 ? `STRUCT(${fields.join(", ")})` : "STRUCT";
}

/** The same, for a value that is bound. */
export function logicalType(type: DataType): LogicalType {
  const children = childTypes(DataType.isMap(type) ? type.childType : type).map(logicalType);
  if (DataType.isDecimal(type)) return duckdb.create_decimal_type(type.precision, type.scale);
  if (DataType.isList(type)) return duckdb.create_list_type(children[0]!);
  if (DataType.isMap(type)) return duckdb.create_map_type(children[0]!, children[1]!);
  if (DataType.isStruct(type)) return duckdb.create_struct_type(children, fieldNames(type.children));
  const leaf = duckdb.create_logical_type(byKey.get(typeKey(type))![0]);
  if (types.isJson(type)) duckdb.logical_type_set_alias(leaf, "JSON");
  return leaf;
}

/** How many bytes DuckDB keeps a decimal in. */
export function decimalBytes(precision: number): number {
  return precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
}
