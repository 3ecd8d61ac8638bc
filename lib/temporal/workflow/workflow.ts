// The Temporal workflow. It runs in Temporal's deterministic sandbox, so this folder imports only types from the rest.
import { CancellationScope, continueAsNew, isCancellation, rootCause } from "@temporalio/workflow";
import type { Spread, Submission } from "../protocol.ts";
import { advance, endJob } from "./activities.ts";
import { fanOut, historyIsLong } from "./fan-out.ts";
import { tooNew } from "./version.ts";

/** `carried` is where the history before this one stopped: in a loop, or with null just before an advance. */
export async function dalsegno(submission: Submission, carried?: Spread | null): Promise<void> {
  const reason = tooNew(submission);
  // A plain error fails this task only, and Temporal offers it again.
  if (reason) throw new Error(reason);
  let rest;
  try {
    rest = await play(submission, carried);
  } catch (error) {
    const { job } = submission;
    const ending = isCancellation(error)
      ? ({ status: "cancelled" } as const)
      : ({ status: "failed", error: rootCause(error) ?? "" } as const);
    // There may be no client to say so. A job that could not be ended shows as interrupted.
    if (job) await CancellationScope.nonCancellable(() => endJob(job, ending)).catch(() => {});
    throw error;
  }
  if (rest !== undefined) await continueAsNew<typeof dalsegno>(submission, rest);
}

/** Gives what to carry into another history, if the run is not over. */
async function play(submission: Submission, carried?: Spread | null): Promise<Spread | null | undefined> {
  let spread = carried ?? (await advance({ submission, opening: carried === undefined }));
  while (spread) {
    const rest = await fanOut(submission, spread);
    if (rest || historyIsLong()) return rest;
    spread = await advance({ submission, opening: false });
  }
  return undefined;
}
