// JavaScript cannot tell 1.0 from 1, and Python must. So a record can remember which of its fields hold floats.
import { DataType } from "apache-arrow";

export type FieldTypes = ReadonlyMap<string, DataType>;

/** The spelling of each field that is a `json` cell. */
export type JsonTexts = Readonly<Record<string, string>>;

const marked = new WeakMap<object, { readonly floats: FieldTypes; readonly texts: JsonTexts | undefined }>();

/** Gives the record itself: a row, a group's key, or a layer's values. A copy of it has no types. */
export function withTypes<T extends object>(
  record: T,
  types: Readonly<Record<string, DataType>>,
  texts?: JsonTexts,
): T {
  const floats = new Map(Object.entries(types).filter(([, type]) => holdsFloats(type)));
  marked.set(record, { floats, texts });
  return record;
}

export function typesOf(record: object): FieldTypes | undefined {
  return marked.get(record)?.floats;
}

export function jsonTextsOf(record: object): JsonTexts | undefined {
  return marked.get(record)?.texts;
}

function holdsFloats(type: DataType): boolean {
  return DataType.isFloat(type) || (type.children ?? []).some((child) => holdsFloats(child.type as DataType));
}
