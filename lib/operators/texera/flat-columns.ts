import { type Data, Type } from "apache-arrow";
import { hasBit, validityOf } from "../../tables/column-layout.ts";
import { takeColumn } from "../../tables/take-column.ts";

export type NamedColumn = readonly [name: string, column: Data];

export function isNested({ typeId, children }: Data): boolean {
  return typeId === Type.Struct || children.length > 0;
}

/** A column for each plain value inside it: `a.b` for a struct's field, and `a1`, `a2` for a list's items. */
export function flatColumns(name: string, column: Data): NamedColumn[] {
  if (!isNested(column)) return [[name, column]];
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
