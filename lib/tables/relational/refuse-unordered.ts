import type { DataType } from "apache-arrow";
import { ColumnError } from "../column-error.ts";
import { childTypes, isJson } from "../column-types.ts";

const holdsJson = (type: DataType): boolean => isJson(type) || childTypes(type).some(holdsJson);

/** Nothing says whether "scale" comes before 0.1. */
export function refuseUnordered(type: DataType): void {
  if (holdsJson(type))
    throw new ColumnError(
      `json values have no order. Take out the part to order by with "map", or "cast" it`,
    );
}
