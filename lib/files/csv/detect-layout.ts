// Finds a file's delimiter and the line on which its table starts, from its first lines.
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import { findHeader, type Line, reachOf, warnOfTitle } from "../text/find-header.ts";
import { QUOTED } from "./csv-record.ts";
import { hasEscapedQuote, RecordSplitter, type Dialect } from "./record-splitter.ts";

export interface Layout extends Dialect {
  /** Whether each row starts with a name that has no field in the header, as from R's `write.table`. */
  readonly rowNames: boolean;
}

interface Trial extends Layout {
  readonly records: readonly Line[];
  /** The header's position among the records. */
  readonly header: number;
  readonly score: number;
  readonly failed: boolean;
}

/** A file's first bytes. */
export interface Sample {
  readonly bytes: Uint8Array;
  readonly isWhole: boolean;
}

const sampleRecords = 200;

export function detectLayout(sample: Sample, options: ReadOptions, warn: Warn): Layout {
  const start = new TextDecoder().decode(sample.bytes.subarray(0, 4096));
  if (start.startsWith("```") && options.skip === undefined) {
    throw new LineError(1, "the table is inside a Markdown code fence. Remove the lines with ```.");
  }
  // Excel takes a first line such as sep=; for the delimiter.
  const announced = /^"?sep=([^"\r\n])"?[,;\t]*[\r\n]/i.exec(start)?.[1];
  const { quotes = true, trim = true, skip = announced ? 1 : 0 } = options;
  const usual = options.format === "tsv" ? "\t" : ",";
  // R's `write.table` puts spaces between quoted names.
  const spaced = quotes && /^"[^"\r\n]*"( "[^"\r\n]*")+(\r|\n| "[^"\r\n]*$)/.test(start) ? " " : undefined;
  const given = options.delimiter ?? announced ?? spaced;
  const mayEscape = quotes && !options.escape && hasEscapedQuote(sample.bytes);
  const escapes = mayEscape ? ([undefined, "\\", '"'] as const) : [options.escape];
  const trials = (given ? [given] : [...new Set(["\t", ";", usual, ",", "|"])]).map((delimiter) =>
    escapes
      .map((escape) =>
        tryDialect(sample, { delimiter, quotes, escape, trim, skip }, options, usual, mayEscape),
      )
      .reduce((a, b) => (!b.failed && (a.failed || b.score > a.score) ? b : a)),
  );
  const { delimiter, escape, rowNames, records, header } = choose(trials, usual, warn);
  if (mayEscape && escape === "\\")
    warn('it has \\" for a quote within quotes, as Spark and R write it. Set "escape" to settle it.');
  if (header > 0) warnOfTitle(records, header, warn);
  return { delimiter, quotes, escape, trim, rowNames, skip: header > 0 ? records[header]!.line - 1 : skip };
}

/** A thorough trial looks for a fault in all of the sample. */
function tryDialect(
  sample: Sample,
  dialect: Dialect,
  options: ReadOptions,
  usual: string,
  isThorough: boolean,
): Trial {
  const splitter = new RecordSplitter(dialect);
  const { record } = splitter;
  const records: Line[] = [];
  let failed = false;
  let quotedAsByR = options.header !== false;
  splitter.feed(sample.bytes, sample.isWhole);
  try {
    while (splitter.next()) {
      if (records.length === sampleRecords && !isThorough) break;
      if (records.length === sampleRecords || record.reach() === 0) continue;
      quotedAsByR &&= record.kinds
        .subarray(0, records.length === 0 ? record.width : 1)
        .every((kind) => kind === QUOTED);
      records.push({ fields: record.texts(256), line: record.line });
    }
  } catch (error) {
    // This dialect may just be the wrong one. If not, the reading reports the fault.
    if (!(error instanceof LineError)) throw error;
    failed = true;
  }
  if (quotedAsByR && hasRowNames(records))
    return { ...dialect, records, failed, rowNames: true, header: 0, score: 1 };
  const header = options.skip === undefined && options.header !== false ? findHeader(records) : 0;
  const score = scoreOf(records.slice(header), dialect.delimiter === usual);
  return { ...dialect, records, failed, rowNames: false, header, score };
}

function hasRowNames([header, ...rows]: readonly Line[]): boolean {
  const width = (header?.fields.length ?? 0) + 1;
  // A title above two columns has the same shape, so there the names must be R's own.
  const areNames = width > 2 || rows[0]?.fields[0] === "1";
  const areUnique = new Set(rows.map(({ fields }) => fields[0])).size === rows.length;
  return (
    areNames &&
    areUnique &&
    rows.every(({ fields }) => fields.length === width) &&
    rows.some((row) => reachOf(row) === width)
  );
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
  return { ...trials.find(({ delimiter }) => delimiter === usual)!, header: 0 };
}

/** High when the header splits and the rows split like it. */
function scoreOf(records: readonly Line[], isUsual: boolean): number {
  const width = records[0]?.fields.length ?? 0;
  if (width < 2) return 0;
  const alike = records.filter((record) => record.fields.length >= width && reachOf(record) <= width).length;
  // One column whose name happens to hold a semicolon is still one column.
  if (!isUsual && records.length > 1 && records.slice(1).every(({ fields }) => fields.length === 1)) return 0;
  return alike / records.length;
}
