import { DataType, type RecordBatch } from "apache-arrow";
import { isJson, sameType } from "../tables/column-types.ts";

/**
 * The type for a column whose cells are all taken unchanged from the columns of these names, if the cells
 * would not show it: a time or a duration is read as a number, a map as a record, and `json` as anything.
 */
export function copiedType(
  names: readonly string[] | null | undefined,
  batch: RecordBatch,
): DataType | undefined {
  if (!names) return undefined;
  const types = names.map(
    (name) => batch.schema.fields.find((field) => field.name === name)?.type as DataType | undefined,
  );
  const [type] = types;
  return type && isHidden(type) && types.every((other) => other && sameType(other, type)) ? type : undefined;
}

export function isHidden(type: DataType): boolean {
  if (isJson(type) || DataType.isTime(type) || DataType.isDuration(type) || DataType.isMap(type)) return true;
  return (type.children ?? []).some((child) => isHidden(child.type as DataType));
}
