import { DataType } from "apache-arrow";

const FAMILIES: readonly ((type: DataType) => boolean)[] = [
  (type) => DataType.isInt(type) || DataType.isFloat(type) || DataType.isDecimal(type),
  (type) => DataType.isDate(type) || DataType.isTimestamp(type),
  (type) => DataType.isBinary(type) || DataType.isFixedSizeBinary(type),
  (type) => DataType.isList(type) || DataType.isFixedSizeList(type),
];

/** Whether values of two plain types can be equal, or one above the other. */
export function areComparable(a: DataType, b: DataType): boolean {
  if (DataType.isTimestamp(a) && DataType.isTimestamp(b)) return !a.timezone === !b.timezone;
  // These read as counts of their unit.
  if (DataType.isTime(a) || DataType.isDuration(a))
    return a.typeId === b.typeId && a.unit === (b as typeof a).unit;
  return a.typeId === b.typeId || FAMILIES.some((includes) => includes(a) && includes(b));
}
