import type { DataType, Field } from "apache-arrow";

/** Arrow's IPC reader gives null for an empty name. This mends the fields that it has just made, in place. */
export function restoreEmptyNames(fields: readonly Field<DataType>[]): void {
  for (const field of fields) {
    (field as { name: string | null }).name ??= "";
    restoreEmptyNames(field.type.children ?? []);
  }
}
