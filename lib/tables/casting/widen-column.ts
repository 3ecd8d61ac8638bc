import { type Data, DataType, Type } from "apache-arrow";
import { cellsOf } from "../cell-reader.ts";
import { ColumnError } from "../column-error.ts";
import { dataOf, nullCount, nullsOf } from "../column-layout.ts";
import { columnOf } from "../column-of.ts";
import { childTypes, FLOAT64, isJson, NANOSECONDS_PER_UNIT, sameType, typeKey } from "../column-types.ts";
import { concatOffsets, itemsOf } from "../concat-columns.ts";
import { countsOf } from "../date-column.ts";
import { jsonColumn } from "../json-column.ts";
import { nullColumn } from "../null-column.ts";
import { plainColumn } from "../plain-column.ts";

/** The same values in a wider plain type. Throws a `ColumnError` rather than change one. */
export function widenColumn(column: Data, type: DataType): Data {
  if (sameType(column.type, type)) return column;
  const data = plainColumn(column);
  if (sameType(data.type, type)) return data;
  if (nullCount(data) === data.length) return nullColumn(type, data.length);
  const cast = convert(data, type);
  if (cast && sameType(cast.type, type)) return cast;
  throw new ColumnError(`its ${typeKey(data.type)} values do not fit ${typeKey(type)}`);
}

function convert(data: Data, type: DataType): Data | undefined {
  const { length } = data;
  const nulls = nullsOf(data);
  if (isJson(type)) return jsonColumn(cellsOf(data));
  if (data.typeId === Type.Int && data.values instanceof Int32Array && sameType(type, FLOAT64)) {
    const values = new Float64Array(length);
    values.set(data.values.length === length ? data.values : data.values.subarray(0, length));
    return dataOf(type, length, nulls, { values });
  }
  if (DataType.isTimestamp(data.type) && DataType.isTimestamp(type)) {
    const size = NANOSECONDS_PER_UNIT[data.type.unit];
    const times = Array.from({ length }, (_, i) =>
      data.getValid(i) ? (data.values[i] as bigint) * size : 0n,
    );
    const values = countsOf(times, type.unit);
    return values && dataOf(type, length, nulls, { values });
  }
  if (data.typeId === Type.Struct && DataType.isStruct(type)) {
    const children = type.children.map((field) => {
      const child = data.children[data.type.children.findIndex(({ name }) => name === field.name)];
      return child ? widenColumn(child, field.type) : nullColumn(field.type, length);
    });
    return dataOf(type, length, nulls, { children });
  }
  if ((type.typeId === Type.List || type.typeId === Type.Map) && data.children.length === 1) {
    const items = itemsOf(data);
    const itemType = childTypes(type)[0]!;
    // The two fields of a map's entries go by position, whatever their names.
    const child =
      type.typeId === Type.List
        ? widenColumn(items, itemType)
        : dataOf(itemType, items.length, nullsOf(items), {
            children: childTypes(itemType).map((side, c) => widenColumn(items.children[c]!, side)),
          });
    return dataOf(type, length, nulls, { offsets: concatOffsets([data], length), children: [child] });
  }
  // Times and durations read as bare counts, which would keep their number and change their meaning.
  if (data.typeId === Type.Time || data.typeId === Type.Duration) return undefined;
  return columnOf(cellsOf(data), type);
}
