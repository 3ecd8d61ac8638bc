import { DataType, Type } from "apache-arrow";
import { isJson } from "../column-types.ts";

const FAMILIES: readonly ((type: DataType) => boolean)[] = [
  (type) => DataType.isInt(type) || DataType.isFloat(type) || DataType.isDecimal(type),
  (type) => DataType.isDate(type) || DataType.isTimestamp(type),
  (type) => DataType.isBinary(type) || DataType.isFixedSizeBinary(type),
  (type) => DataType.isList(type) || DataType.isFixedSizeList(type),
];

const NOT_IN_JSON = [Type.Date, Type.Timestamp, Type.Time, Type.Duration, Type.Binary, Type.FixedSizeBinary];

/** Whether values of two plain types can be equal, or one above the other. */
export function areComparable(a: DataType, b: DataType): boolean {
  if (isJson(a) || isJson(b)) return ![a, b].some((type) => NOT_IN_JSON.includes(type.typeId));
  if (DataType.isTimestamp(a) && DataType.isTimestamp(b)) return !a.timezone === !b.timezone;
  // These read as counts of their unit.
  if (DataType.isTime(a) || DataType.isDuration(a))
    return a.typeId === b.typeId && a.unit === (b as typeof a).unit;
  return a.typeId === b.typeId || FAMILIES.some((includes) => includes(a) && includes(b));
}
