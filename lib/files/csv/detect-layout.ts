// Finds a file's delimiter and the line on which its table starts, from its first lines.
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { RecordSplitter, type CsvRecord, type Dialect } from "./record-splitter.ts";

export interface Layout extends Dialect {
  readonly skip: number;
}

interface Trial {
  readonly delimiter: string;
  readonly records: readonly CsvRecord[];
  /** The header's position among the records. */
  readonly header: number;
  readonly score: number;
}

const sampleRecords = 200;

/** `whole` says whether the sample is all of the file. */
export function detectLayout(sample: string, whole: boolean, options: ReadOptions, warn: Warn): Layout {
  if (sample.startsWith("```") && options.skip === undefined) {
    throw new LineError(1, "the table is inside a Markdown code fence. Remove the lines with ```.");
  }
  // Excel takes a first line such as sep=; for the delimiter.
  const announced = /^"?sep=([^"\r\n])"?[,;\t]*[\r\n]/i.exec(sample)?.[1];
  const { quotes = true, trim = true, skip = announced ? 1 : 0 } = options;
  const usual = options.format === "tsv" ? "\t" : ",";
  const given = options.delimiter ?? announced;
  const trials = (given ? [given] : [...new Set(["\t", ";", usual, ",", "|"])]).map((delimiter) => {
    const records = recordsOf(sample, whole, { delimiter, quotes, trim, skip });
    const header = options.skip === undefined && options.header !== false ? findHeader(records) : 0;
    return { delimiter, records, header, score: scoreOf(records.slice(header), delimiter === usual) };
  });
  const { delimiter, records, header } = choose(trials, usual, warn);
  const { line = 1 } = records[header] ?? {};
  if (header > 0) {
    const title = records[0]?.fields.find((field) => field) ?? "";
    warn(
      `line ${line} is taken as the header, and what is above it (${excerpt(title)}) is left out. Set "skip" to settle it.`,
    );
  }
  return { delimiter, quotes, trim, skip: header > 0 ? line - 1 : skip };
}

/** The first of the best. Tabs and semicolons come first, since commas also occur in names and numbers. */
function choose(trials: readonly Trial[], usual: string, warn: Warn): Trial {
  const best = trials.reduce((a, b) => (b.score > a.score ? b : a));
  if (best.score > 0 || trials.length === 1) {
    const rival = trials.find((trial) => trial !== best && trial.score === best.score);
    if (rival && best.delimiter !== usual) {
      warn(
        `it is split at ${excerpt(best.delimiter)}, though ${excerpt(rival.delimiter)} would fit too. Set "delimiter" to settle it.`,
      );
    }
    return best;
  }
  const belowTitle = trials.find(
    ({ delimiter, records }) =>
      delimiter !== usual && records.length > 2 && scoreOf(records.slice(1), false) === 1,
  );
  if (belowTitle) {
    warn(
      `it is read as one column, though its rows would split at ${excerpt(belowTitle.delimiter)}. If its first line is a title, set "skip" to 1.`,
    );
  }
  return { ...best, delimiter: usual, header: 0 };
}

/** The sample's records that are not blank. */
function recordsOf(sample: string, whole: boolean, layout: Layout): CsvRecord[] {
  const records: CsvRecord[] = [];
  try {
    for (const record of new RecordSplitter(layout, layout.skip).split(sample, whole)) {
      if (reachOf(record) > 0 && records.push(record) === sampleRecords) break;
    }
  } catch (error) {
    // This delimiter may just be the wrong one. If not, the reading reports the fault.
    if (!(error instanceof LineError)) throw error;
  }
  return records;
}

/** High when the header splits and the rows split like it. */
function scoreOf(records: readonly CsvRecord[], isUsual: boolean): number {
  const width = records[0]?.fields.length ?? 0;
  if (width < 2) return 0;
  const alike = records.filter((record) => record.fields.length >= width && reachOf(record) <= width).length;
  // One column whose name happens to hold a semicolon is still one column.
  if (!isUsual && records.length > 1 && records.slice(1).every(({ fields }) => fields.length === 1)) return 0;
  return alike / records.length;
}

/** The position of the header: past any short lines, if what follows them clearly starts a table. */
function findHeader(records: readonly CsvRecord[]): number {
  const width = commonest(records.map(reachOf));
  const isShort = (record: CsvRecord) =>
    reachOf(record) < width && (record.fields.length < width || reachOf(record) <= width / 2);
  const at = records.findIndex((record) => !isShort(record));
  const [above, header, below] = [records[at - 1], records[at], records[at + 1]];
  if (!above || !header) return 0;
  const isFigure = (field: string | null) => /^[-+]?[\d.,]*\d[\d.,:/TZ -]*$/.test(field ?? "");
  const standsApart = header.line > above.line + 1 && !isFigure(header.fields[0] ?? null);
  const headsFigures = !header.fields.some(isFigure) && below?.fields.some(isFigure) === true;
  return standsApart || headsFigures ? at : 0;
}

/** How many fields it has up to the last one with a value. */
export function reachOf({ fields }: CsvRecord): number {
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
