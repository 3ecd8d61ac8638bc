import type { Warn } from "../codec.ts";
import { ColumnProfile } from "./column-profile.ts";

/** Warns if the first row would fit in among the others, as where Spark has left out the header. */
export function checkHeader(columns: readonly { name: string; isTyped: boolean }[], warn: Warn): void {
  const advice = 'If it is data, set "header" to false.';
  const typed = columns.filter(({ isTyped }) => isTyped);
  if (columns.length > 0 && columns.every(({ name }) => /^-?[\d.,]+(_\d+)?$/.test(name)))
    warn(`its first row is taken as the header, but holds only numbers. ${advice}`);
  else if (typed.length > 0 && typed.every(({ name }) => isValue(name)))
    warn(`its first row is taken as the header, but looks like the rows below it. ${advice}`);
}

function isValue(name: string): boolean {
  const profile = new ColumnProfile(name, {});
  profile.observe(name.replace(/_\d+$/, ""), 0);
  return profile.isTyped;
}
