// A last row of totals would be counted twice in a sum, so it is pointed out.
import { excerpt } from "../file-error.ts";

const labels = ["total", "totals", "grand total", "grand totals", "sum", "summe", "gesamt"];
const openings = new Uint8Array(2 ** 10);
for (const label of labels) openings[openingOf(label.charCodeAt(0), label.charCodeAt(1))] = 1;

export function isTotal(text: string): boolean {
  return labels.includes(text.toLowerCase().replace(/:$/, ""));
}

/** Rules out nearly every field without decoding it. */
export function mayBeTotal(bytes: Uint8Array, start: number, end: number): boolean {
  return (
    bytes[start]! > 64 && end - start < 14 && openings[openingOf(bytes[start]!, bytes[start + 1]!)] === 1
  );
}

export function describeTotal(label: string, line: number, unit: "line" | "row" = "line"): string {
  return `${unit} ${line} (${excerpt(label)}) looks like a row of totals. It is read as data.`;
}

/** The same for two letters in either case. */
function openingOf(first: number, second: number): number {
  return ((first & 31) << 5) | (second & 31);
}
