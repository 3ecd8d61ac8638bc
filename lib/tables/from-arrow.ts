import { type Data, Vector } from "apache-arrow";
import { cellReader, cellsOf } from "./cell-reader.ts";

// Arrow's row and map proxies keep their place under registered symbols, the same in every copy of the library.
const PARENT = Symbol.for("parent");
const ROW_INDEX = Symbol.for("rowIndex");
const KEYS = Symbol.for("keys");
const VALUES = Symbol.for("vals");

interface ArrowProxy {
  readonly [PARENT]?: Data;
  readonly [ROW_INDEX]: number;
  readonly [KEYS]?: Vector;
  readonly [VALUES]: Data;
}

/** Arrow's own rows, maps and vectors as exact values. Anything else comes back as it is. */
export function fromArrow(value: object): object {
  if (value.constructor === Object || Array.isArray(value)) return value;
  const proxy = value as ArrowProxy;
  if (proxy[PARENT]) return cellReader(proxy[PARENT])(proxy[ROW_INDEX]) as object;
  if (proxy[KEYS]) {
    const read = cellReader(proxy[VALUES]);
    return new Map(proxy[KEYS].data.flatMap(cellsOf).map((key, i) => [key, read(i)]));
  }
  return Vector.isVector(value) ? value.data.flatMap(cellsOf) : value;
}

export function isArrowMap(value: object): boolean {
  return (value as ArrowProxy)[KEYS] !== undefined;
}
