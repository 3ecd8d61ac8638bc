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
] as const;

/** A value that is declared, not cast, may also be `json`: a list or a struct. */
export const declaredTypeNames = [...typeNames, "json"] as const;

export type TypeName = (typeof typeNames)[number];
export type DeclaredTypeName = (typeof declaredTypeNames)[number];
