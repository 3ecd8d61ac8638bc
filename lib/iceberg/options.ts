import * as v from "valibot";
import { optionProblems } from "../validation/option-problems.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { S3Options } from "./files/s3-options.ts";

/** As messages name them, which both the command's users and a program's read. */
export const FRESH = "--fresh (`fresh: true`)";
export const RESUME = "--resume (`resume: true`)";

export interface IcebergOptions {
  /** Milliseconds of work between commits: 1000 by default, and 0 for every iteration. */
  readonly commitEvery?: number | undefined;
  /** Starts over, and removes what the store has written. */
  readonly fresh?: boolean | undefined;
  /** Goes on although snippets have been edited. */
  readonly resume?: boolean | undefined;
  /** Goes on although another process may still be at work, which then fails at its next commit. */
  readonly takeOver?: boolean | undefined;
  /** Bytes of rows that may wait in memory before they are written out: 32 MiB by default. */
  readonly bufferBytes?: number | undefined;
  /** Bytes of outputs that are loaded into `result.outputs`: 256 MiB by default. `result.batches` has no limit. */
  readonly outputBytes?: number | undefined;
  readonly s3?: S3Options | undefined;
  /** Told when the run goes on from an earlier one, before anything runs. */
  readonly onResume?: ((resumption: Resumption) => void) | undefined;
}

export interface Resumption {
  /** The earlier run completed, so nothing runs and its results are given. */
  readonly finished: boolean;
  /** The iteration of each loop that was under way, from 0, outermost first. */
  readonly iterations: readonly { readonly loop: string; readonly iteration: number }[];
}

function amount(unit: string): v.GenericSchema {
  const message = `must be a number of ${unit}, 0 or more`;
  return v.nullable(v.pipe(v.number(message), v.minValue(0, message)));
}

const flag = v.nullable(v.boolean("must be true or false"));

const entries = {
  commitEvery: amount("milliseconds"),
  fresh: flag,
  resume: flag,
  takeOver: flag,
  bufferBytes: amount("bytes"),
  outputBytes: amount("bytes"),
  s3: v.unknown(),
  onResume: v.unknown(),
} satisfies Record<keyof IcebergOptions, v.GenericSchema>;

export function storeProblems(location: unknown, options: IcebergOptions): Problem[] {
  const problems = optionProblems("icebergStore", entries, options);
  if (!v.is(v.union([v.instance(URL), v.pipe(v.string(), v.nonEmpty())]), location)) {
    problems.unshift({ message: "icebergStore: its location must be a folder or an s3:// address" });
  }
  if (options.fresh && options.resume) {
    problems.push({ message: `icebergStore: "fresh" starts over and "resume" goes on; give one of them` });
  }
  return problems;
}
