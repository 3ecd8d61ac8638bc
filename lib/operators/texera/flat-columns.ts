import { type Data, Type } from "apache-arrow";
import { cellsOf } from "../../tables/cell-reader.ts";
import { hasBit, validityOf } from "../../tables/column-layout.ts";
import { mixedColumnOf } from "../../tables/column-of.ts";
import { isJson } from "../../tables/column-types.ts";
import { takeColumn } from "../../tables/take-column.ts";
import type { Row, Value } from "../../tables/value.ts";

export type NamedColumn = readonly [name: string, column: Data];

const hasParts = (cell: Value): cell is Value & object => typeof cell === "object" && cell !== null;

export function isNested(column: Data): boolean {
  if (isJson(column.type)) return cellsOf(column).some(hasParts);
  return column.typeId === Type.Struct || column.children.length > 0;
}

/** A column for each plain value inside it: `a.b` for a struct's field, and `a1`, `a2` for a list's items. */
export function flatColumns(name: string, column: Data): NamedColumn[] {
  if (!isNested(column)) return [[name, column]];
  if (isJson(column.type)) return flatCells(name, cellsOf(column));
  const { length } = column;
  const validity = validityOf(column);
  const isNull = (row: number): boolean => Boolean(validity) && !hasBit(validity!, column.offset + row);
  const part = (child: Data, positionOf: (row: number) => number): Data =>
    takeColumn(
      child,
      Int32Array.from({ length }, (_, row) => (isNull(row) ? -1 : positionOf(row))),
      true,
    );

  if (column.typeId === Type.Struct) {
    return column.children.flatMap((child, c) =>
      flatColumns(
        `${name}.${column.type.children[c]!.name}`,
        part(child, (row) => row),
      ),
    );
  }
  if (column.typeId !== Type.List) {
    throw new Error(
      `Column ${JSON.stringify(name)} is nested, but is neither a struct nor a list of any length`,
    );
  }
  const offsets = column.valueOffsets as Int32Array;
  const sizeOf = (row: number): number => (isNull(row) ? 0 : offsets[row + 1]! - offsets[row]!);
  let longest = 0;
  for (let row = 0; row < length; row++) longest = Math.max(longest, sizeOf(row));
  return Array.from({ length: longest }, (_, item) =>
    flatColumns(
      `${name}${item + 1}`,
      part(column.children[0]!, (row) => (item < sizeOf(row) ? offsets[row]! + item : -1)),
    ),
  ).flat();
}

/** The same for `json`, where one cell may be an object, the next a list, and the third neither. */
function flatCells(name: string, cells: readonly Value[]): NamedColumn[] {
  const parts = new Map<string, Value[]>();
  cells.forEach((cell, row) => {
    for (const [key, part] of hasParts(cell) ? Object.entries<Value>(cell as Row) : []) {
      const suffix = Array.isArray(cell) ? String(Number(key) + 1) : `.${key}`;
      if (!parts.has(suffix))
        parts.set(
          suffix,
          cells.map(() => null),
        );
      parts.get(suffix)![row] = part;
    }
  });
  const inner = [...parts].flatMap(([suffix, part]) => flatCells(name + suffix, part));
  const plain = cells.map((cell) => (hasParts(cell) ? null : cell));
  const hasOwn = !cells.some(hasParts) || plain.some((cell) => cell !== null);
  return hasOwn ? [[name, mixedColumnOf(plain)], ...inner] : inner;
}
