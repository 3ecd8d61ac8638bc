import { type Data, DataType, type TimeUnit, Type } from "apache-arrow";
import { cellsOf } from "../../tables/cell-reader.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { allocate, dataOf, nullCount, nullsOf } from "../../tables/column-layout.ts";
import { columnOf } from "../../tables/column-of.ts";
import { childTypes, NANOSECONDS_PER_UNIT, sameType, typeKey } from "../../tables/column-types.ts";
import { concatOffsets, itemsOf } from "../../tables/concat-columns.ts";
import { nullColumn } from "../../tables/null-column.ts";
import { sqlType, typeText } from "./sql-type.ts";

/** A plain column as DuckDB is to hold it. Throws a `ColumnError` if it cannot. */
export function inSqlType(data: Data): Data {
  const type = sqlType(data.type);
  const column = recast(data, type);
  if (column) return column;
  throw new ColumnError(`its ${typeKey(data.type)} values do not fit SQL's ${typeText(type)}`);
}

/** The same values in a type of the same shape, wider or narrower. Undefined if one of them does not fit. */
export function recast(data: Data, type: DataType): Data | undefined {
  if (sameType(data.type, type)) return data;
  if (nullCount(data) === data.length) return nullColumn(type, data.length);
  if ([Type.Time, Type.Duration, Type.Timestamp].includes(type.typeId)) return inUnit(data, type as never);
  if (data.children.length === 0) {
    const column = columnOf(cellsOf(data), type);
    return sameType(column.type, type) ? column : undefined;
  }
  const parts = DataType.isStruct(type) ? data.children : [itemsOf(data)];
  const children = childTypes(type).map((child, c) => recast(parts[c]!, child));
  if (children.includes(undefined)) return undefined;
  const hasOffsets = DataType.isList(type) || DataType.isMap(type);
  if (DataType.isFixedSizeList(type) && data.typeId !== Type.FixedSizeList) return undefined;
  const offsets = hasOffsets ? concatOffsets([data], data.length) : undefined;
  return dataOf(type, data.length, nullsOf(data), { offsets, children: children as Data[] });
}

function inUnit(data: Data, type: DataType & { unit: TimeUnit }): Data | undefined {
  const [from, to] = [NANOSECONDS_PER_UNIT[(data.type as typeof type).unit], NANOSECONDS_PER_UNIT[type.unit]];
  if (from === to) return dataOf(type, data.length, nullsOf(data), { values: data.values });
  const values = allocate(type, data.length);
  const isWide = values.BYTES_PER_ELEMENT === 8;
  for (let i = 0; i < data.length; i++) {
    if (!data.getValid(i)) continue;
    const nanoseconds = BigInt(data.values[i]) * from;
    values[i] = isWide ? nanoseconds / to : Number(nanoseconds / to);
    if (BigInt(values[i]!) * to !== nanoseconds) return undefined;
  }
  return dataOf(type, data.length, nullsOf(data), { values });
}
