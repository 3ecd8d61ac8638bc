// Which iterations of an entry are done, also by earlier submissions that failed or were cancelled.
import { eachOf } from "../../iceberg/each-of.ts";
import type { Files } from "../../iceberg/files/files.ts";
import { rangePath, rangesFolder } from "../layout.ts";
import type { Range, Submission } from "../protocol.ts";
import { readRecord } from "../records.ts";
import { stampOf, type StoredRange } from "./stored-range.ts";

export interface Survey {
  /** In order. Ranges of different submissions can overlap. */
  readonly done: readonly Range[];
  readonly missing: readonly Range[];
}

/** Removes the ranges that no longer hold, so that they can be committed again. */
export async function surveyRanges(
  files: Files,
  entry: string,
  wanted: Range,
  submission: Submission,
): Promise<Survey> {
  const found: (Range & { readonly edited: boolean })[] = [];
  const paths = [...(await files.list(rangesFolder(entry))).keys()].filter((path) => path.endsWith(".json"));
  await eachOf(paths, async (path) => {
    const range = await readRecord<StoredRange>(files, path);
    if (!range) return;
    if (range.submission !== submission.id && (await inputHasChanged(range))) return files.remove(path);
    found.push({ first: range.first, end: range.end, edited: range.definition !== submission.definition });
  });

  const done: Range[] = [];
  const missing: Range[] = [];
  let next = wanted.first;
  for (const { first, end, edited } of found.toSorted((a, b) => a.first - b.first)) {
    if (end <= next || first >= wanted.end) continue;
    // As in a local run, an edit holds for everything from the first iteration that was not done.
    if (edited && (first > next || missing.length > 0)) {
      await files.remove(rangePath(entry, first));
      continue;
    }
    if (first > next) missing.push({ first: next, end: first });
    done.push({ first, end });
    next = end;
  }
  if (next < wanted.end) missing.push({ first: next, end: wanted.end });
  return { done, missing };
}

async function inputHasChanged({ inputs }: StoredRange): Promise<boolean> {
  for (const [path, stamp] of inputs) if ((await stampOf(path)) !== stamp) return true;
  return false;
}
