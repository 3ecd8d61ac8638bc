// JavaScript cannot tell 1.0 from 1, and Python must. So a record can remember which of its fields hold floats.
import { DataType } from "apache-arrow";

export type FieldTypes = ReadonlyMap<string, DataType>;

const marked = new WeakMap<object, FieldTypes>();

/** Gives the record itself: a group's key, or a layer's values. A copy of it has no types. */
export function withTypes<T extends object>(record: T, types: Readonly<Record<string, DataType>>): T {
  const floats = Object.entries(types).filter(([, type]) => holdsFloats(type));
  marked.set(record, new Map(floats));
  return record;
}

export function typesOf(record: object): FieldTypes | undefined {
  return marked.get(record);
}

function holdsFloats(type: DataType): boolean {
  return DataType.isFloat(type) || (type.children ?? []).some((child) => holdsFloats(child.type as DataType));
}
