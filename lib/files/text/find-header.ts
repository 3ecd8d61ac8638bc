// Tells a table's header from a title or export details above it.
import type { Warn } from "../codec.ts";
import { excerpt } from "../file-error.ts";

/** One of the first rows that are not blank. */
export interface Line {
  readonly fields: readonly (string | null)[];
  readonly line: number;
}

/** The position of the header: past any short lines, if what follows them clearly starts a table. */
export function findHeader(records: readonly Line[]): number {
  const width = commonest(records.map(reachOf));
  const isShort = (record: Line) =>
    reachOf(record) < width && (record.fields.length < width || reachOf(record) <= width / 2);
  const at = records.findIndex((record) => !isShort(record));
  const [above, header, below] = [records[at - 1], records[at], records[at + 1]];
  if (!above || !header) return 0;
  const isFigure = (field: string | null) => /^[-+]?[\d.,]*\d[\d.,:/TZ -]*$/.test(field ?? "");
  const standsApart = header.line > above.line + 1 && !isFigure(header.fields[0] ?? null);
  const headsFigures = !header.fields.some(isFigure) && below?.fields.some(isFigure) === true;
  return standsApart || headsFigures ? at : 0;
}

export function warnOfTitle(records: readonly Line[], header: number, warn: Warn): void {
  const title = records[0]?.fields.find((field) => field) ?? "";
  warn(
    `line ${records[header]!.line} is taken as the header, and what is above it (${excerpt(title)}) is left out. Set "skip" to settle it.`,
  );
}

/** How many fields it has up to the last one with a value. */
export function reachOf({ fields }: Line): number {
  let reach = fields.length;
  while (reach > 0 && !fields[reach - 1]) reach--;
  return reach;
}

/** The greatest of those that occur most often. */
function commonest(numbers: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1);
  return [...counts].toSorted((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}
