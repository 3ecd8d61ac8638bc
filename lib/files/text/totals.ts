// A last row of totals would be counted twice in a sum, so it is pointed out.
import { excerpt } from "../file-error.ts";

/** The field that labels the row as one. */
export function totalIn(fields: readonly (string | null)[]): string | undefined {
  return fields.find((field) => /^((grand )?totals?|sum|summe|gesamt):?$/i.test(field ?? "")) ?? undefined;
}

export function describeTotal(label: string, line: number): string {
  return `line ${line} (${excerpt(label)}) looks like a row of totals. It is read as data.`;
}
