/** The types that `cast` converts to, and that a `udf` declares. */
export const typeNames = ["text", "boolean", "int32", "int64", "float", "timestamp", "binary"] as const;

export type TypeName = (typeof typeNames)[number];
