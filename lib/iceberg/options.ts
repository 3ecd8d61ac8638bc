import { type Complain, refuseUnknownKeys } from "../workflow/read-operator.ts";
import type { Problem } from "../validation/workflow-error.ts";
import type { S3Options } from "./files/s3-options.ts";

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

const known = Object.keys({
  commitEvery: 0,
  fresh: 0,
  resume: 0,
  takeOver: 0,
  bufferBytes: 0,
  outputBytes: 0,
  s3: 0,
  onResume: 0,
} satisfies Record<keyof IcebergOptions, 0>);

export function storeProblems(location: unknown, options: IcebergOptions): Problem[] {
  const problems: Problem[] = [];
  const complain: Complain = (message) => void problems.push({ message: `icebergStore: ${message}` });
  if (!(location instanceof URL) && (typeof location !== "string" || location === "")) {
    complain("its location must be a folder or an s3:// address");
  }
  refuseUnknownKeys(options, known, complain);
  for (const name of ["commitEvery", "bufferBytes", "outputBytes"] as const) {
    const value: unknown = options[name] ?? 0;
    const unit = name === "commitEvery" ? "milliseconds" : "bytes";
    if (typeof value !== "number" || !(value >= 0))
      complain(`"${name}" must be a number of ${unit}, 0 or more`);
  }
  for (const name of ["fresh", "resume", "takeOver"] as const) {
    if (typeof (options[name] ?? false) !== "boolean") complain(`"${name}" must be true or false`);
  }
  if (options.fresh && options.resume) complain(`"fresh" starts over and "resume" goes on; give one of them`);
  return problems;
}
