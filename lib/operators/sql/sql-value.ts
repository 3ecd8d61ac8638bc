import type { Value } from "@duckdb/node-bindings";
import { type Data, DataType, TimeUnit, Type } from "apache-arrow";
import { cellReader, textsOf } from "../../tables/cell-reader.ts";
import { itemStart } from "../../tables/column-layout.ts";
import { columnOf } from "../../tables/column-of.ts";
import { isJson, typeKey } from "../../tables/column-types.ts";
import type { Decimal } from "../../tables/value.ts";
import { duckdb } from "./duckdb.ts";
import { inSqlType } from "./recast.ts";
import { logicalType } from "./sql-type.ts";

/** A variable's value, in the type that a column of it would have. */
export function sqlValue(variable: unknown): Value {
  return valueAt(inSqlType(columnOf([variable])), 0);
}

function valueAt(data: Data, index: number): Value {
  const { type, children } = data;
  if (type.typeId === Type.Null || !data.getValid(index)) return duckdb.create_null_value();
  const items = (child: Data): Value[] => {
    const start = itemStart(data, index);
    return Array.from({ length: itemStart(data, index + 1) - start }, (_, i) => valueAt(child, start + i));
  };
  if (DataType.isList(type))
    return duckdb.create_list_value(logicalType(type.valueType), items(children[0]!));
  if (DataType.isStruct(type))
    return duckdb.create_struct_value(
      logicalType(type),
      children.map((child) => valueAt(child, index)),
    );
  if (DataType.isMap(type))
    return duckdb.create_map_value(
      logicalType(type),
      ...(children[0]!.children.map(items) as [Value[], Value[]]),
    );
  return leafAt(data, index);
}

function leafAt(data: Data, index: number): Value {
  const { type } = data;
  if (isJson(type)) {
    // DuckDB makes a JSON value only by a cast, which a list does to its items.
    const text = duckdb.create_varchar(textsOf(data)[index]!);
    return duckdb.get_list_child(duckdb.create_list_value(logicalType(type), [text]), 0);
  }
  const cell = cellReader(data)(index);
  const stored = data.values[index] as never;
  if (typeof cell === "boolean") return duckdb.create_bool(cell);
  if (typeof cell === "string") return duckdb.create_varchar(cell);
  if (cell instanceof Uint8Array) return duckdb.create_blob(cell);
  if (DataType.isFloat(type)) return duckdb.create_double(stored);
  if (DataType.isDate(type)) return duckdb.create_date({ days: stored });
  if (DataType.isDecimal(type))
    return duckdb.create_decimal({
      width: type.precision,
      scale: type.scale,
      value: (cell as Decimal).unscaled,
    });
  if (DataType.isInt(type)) {
    if (type.bitWidth < 64) return duckdb.create_int32(stored);
    return type.isSigned ? duckdb.create_int64(stored) : duckdb.create_uint64(stored);
  }
  if (!DataType.isTimestamp(type)) throw new TypeError(`SQL takes no value of ${typeKey(type)}`);
  const { unit, timezone } = type;
  if (unit === TimeUnit.NANOSECOND)
    return (timezone ? duckdb.create_timestamp_tz_ns : duckdb.create_timestamp_ns)({ nanos: stored });
  if (unit === TimeUnit.MILLISECOND) return duckdb.create_timestamp_ms({ millis: stored });
  return (timezone ? duckdb.create_timestamp_tz : duckdb.create_timestamp)({ micros: stored });
}
