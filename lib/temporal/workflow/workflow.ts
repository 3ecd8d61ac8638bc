// The Temporal workflow. It runs in Temporal's deterministic sandbox, so this folder imports only types from the rest.
import { continueAsNew } from "@temporalio/workflow";
import type { Spread, Submission } from "../protocol.ts";
import { advance } from "./activities.ts";
import { fanOut, historyIsLong } from "./fan-out.ts";
import { tooNew } from "./version.ts";

/** `carried` is where the history before this one stopped: in a loop, or with null just before an advance. */
export async function dalsegno(submission: Submission, carried?: Spread | null): Promise<void> {
  const reason = tooNew(submission);
  // A plain error fails this task only, and Temporal offers it again.
  if (reason) throw new Error(reason);
  let spread = carried ?? (await advance({ submission, opening: carried === undefined }));
  while (spread) {
    const rest = await fanOut(submission, spread);
    if (rest || historyIsLong()) return continueAsNew<typeof dalsegno>(submission, rest);
    spread = await advance({ submission, opening: false });
  }
}
