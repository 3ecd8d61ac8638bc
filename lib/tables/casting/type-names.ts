/** What users call a column's type. `integer` is as narrow as its values allow. */
export const typeNames = [
  "text",
  "boolean",
  "integer",
  "int32",
  "int64",
  "float",
  "decimal",
  "date",
  "timestamp",
  "binary",
  "json",
] as const;

export type TypeName = (typeof typeNames)[number];
