import { type Data, MapRow, StructRow, Vector } from "apache-arrow";
import { cellReader, cellsOf } from "./cell-reader.ts";

// Arrow's row proxies keep their place under registered symbols, the same in every copy of the library.
const PARENT = Symbol.for("parent");
const ROW_INDEX = Symbol.for("rowIndex");

/** Arrow's own rows, maps and vectors as exact values. Anything else comes back as it is. */
export function fromArrow(value: object): object {
  if (Object.getPrototypeOf(value) === Object.prototype || Array.isArray(value)) return value;
  if (value instanceof Vector) return (value as Vector).data.flatMap(cellsOf);
  if (value instanceof MapRow) return new Map(value as Iterable<[unknown, unknown]>);
  if (value instanceof StructRow || Object.prototype.toString.call(value) === "[object Row]") {
    const place = value as { [PARENT]: Data; [ROW_INDEX]: number };
    return cellReader(place[PARENT])(place[ROW_INDEX]) as object;
  }
  return value;
}
