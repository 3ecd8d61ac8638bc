import type { Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";
import type { ColumnProfile } from "./column-profile.ts";

const YEAR = /^(19|20)\d\d$/;

/** A first row that would fit in among the others, as where Spark has left out the header, must not be lost. */
export function checkHeader(columns: readonly ColumnProfile[], warn: Warn): void {
  // `types` has named a column by it.
  if (columns.some(({ isDeclared }) => isDeclared)) return;
  const valueOf = ({ name }: ColumnProfile): string => name.replace(/_\d+$/, "");
  const typed = columns.filter(({ isTyped }) => isTyped);
  const areNumbers = columns.length > 0 && columns.every((column) => /^-?[\d.,]+$/.test(valueOf(column)));
  const fitsIn = typed.length > 0 && typed.every((column) => column.takes(valueOf(column)));
  if (!areNumbers && !fitsIn) return;
  // Years head the columns of a pivot table, and pandas numbers those that have no names.
  const arePivoted = typed.length > 1 && typed.every(({ name }) => YEAR.test(name));
  const areCounted = columns.length > 1 && columns.every(({ name }, at) => name === String(at));
  if (fitsIn && !arePivoted && !areCounted) {
    throw new Error(
      `its first row, with ${excerpt(valueOf(typed[0]!))}, looks like the rows below it. Set "header" to false if it is data, and to true if not.`,
    );
  }
  warn('its first row is taken as the header, but holds numbers. If it is data, set "header" to false.');
}
