// Which iterations of an entry are done, also by earlier submissions that failed or were cancelled.
import { eachOf } from "../../iceberg/each-of.ts";
import type { Files } from "../../iceberg/files/files.ts";
import type { Span } from "../../lanes/lane.ts";
import { isOpen } from "../../run/questions/book.ts";
import type { OpenJob } from "../../steps/journal.ts";
import { rangePath, rangesFolder } from "../layout.ts";
import type { Range, Submission } from "../protocol.ts";
import { readRecord } from "../records.ts";
import { stampOf, type StoredRange } from "./stored-range.ts";

export interface Survey {
  /** In order. Ranges of different submissions can overlap. */
  readonly done: readonly (Range & { readonly skips: readonly number[] })[];
  readonly missing: readonly Range[];
  /** How many of the missing iterations may be skipped, if there is a limit. */
  readonly skipsLeft: number | undefined;
  /** An iteration waits for more budget, so those that are missing would too. */
  readonly isSpent: boolean;
  /** The iterations that wait for an answer. */
  readonly asking: readonly number[];
}

/** Removes the ranges that no longer hold, so that they can be committed again. */
export async function surveyRanges(
  files: Files,
  entry: string,
  wanted: Span,
  submission: Submission,
  job?: Pick<OpenJob, "find">,
): Promise<Survey> {
  let isSpent = false;
  const asking: number[] = [];
  const found: (Survey["done"][number] & { readonly edited: boolean })[] = [];
  const paths = [...(await files.list(rangesFolder(entry))).keys()].filter((path) => path.endsWith(".json"));
  await eachOf(paths, async (path) => {
    const range = await readRecord<StoredRange>(files, path);
    if (!range) return;
    if (range.submission !== submission.id && (await inputHasChanged(range))) return files.remove(path);
    if (await noLongerWaits(range, submission, job)) return files.remove(path);
    isSpent ||= range.isSpent ?? false;
    if (range.isAsking) asking.push(range.first);
    found.push({
      first: range.first,
      end: range.end,
      skips: skipsIn(range),
      edited: range.definition !== submission.definition,
    });
  });

  const done: Survey["done"][number][] = [];
  const missing: Range[] = [];
  let next = wanted.first;
  for (const { first, end, skips, edited } of found.toSorted((a, b) => a.first - b.first)) {
    if (end <= next || first >= wanted.end) continue;
    // As in a local run, an edit holds for everything from the first iteration that was not done.
    if (edited && (first > next || missing.length > 0)) {
      await files.remove(rangePath(entry, first));
      continue;
    }
    if (first > next) missing.push({ first: next, end: first });
    done.push({ first, end, skips });
    next = end;
  }
  // After one skip too many the run fails, and needs nothing beyond that.
  const skips = [...new Set(done.flatMap((range) => range.skips))]
    .filter((each) => each >= wanted.first)
    .toSorted((a, b) => a - b);
  const end = Math.min(wanted.end, skips[wanted.skipsLeft] ?? Infinity);
  if (next < end) missing.push({ first: next, end });
  const skipsLeft = wanted.skipsLeft - skips.length;
  return {
    done,
    isSpent,
    // One whose range was removed above is missing, and must not be run twice.
    asking: asking.filter((iteration) => done.some(({ first }) => first === iteration)),
    missing: missing.filter(({ first }) => first < end),
    skipsLeft: Number.isFinite(skipsLeft) ? Math.max(0, skipsLeft) : undefined,
  };
}

function skipsIn({ first, steps }: StoredRange): number[] {
  let iteration = first;
  return steps.flatMap(([times, { skipped }]) => {
    iteration += times;
    // A skip names its iteration, so no two look the same.
    return skipped ? [iteration - 1] : [];
  });
}

export async function noLongerWaits(
  range: StoredRange,
  { id }: Submission,
  job: Pick<OpenJob, "find"> | undefined,
): Promise<boolean> {
  if (range.isSpent) return range.submission !== id;
  for (const token of range.waiting?.tokens ?? []) {
    const [question] = (await job?.find(token)) ?? [];
    if (!question || question.isWithdrawn || !isOpen(question)) return true;
  }
  return false;
}

async function inputHasChanged({ inputs }: StoredRange): Promise<boolean> {
  for (const [path, stamp] of inputs) if ((await stampOf(path)) !== stamp) return true;
  return false;
}
