import type { Warning } from "../run/events.ts";
import type { LoopFailure } from "../run/tally.ts";
import type { Progress } from "../steps/journal.ts";

/** What a result has beyond the store's last commit. Each advance writes it, and the last has how the run ended. */
export interface Report {
  readonly submission: string;
  readonly warnings: readonly Warning[];
  readonly steps?: Progress["steps"];
  /** Of a run that has completed: each loop's last variables, saved for show. */
  readonly variables?: readonly (readonly [loop: string, saved: string])[];
  readonly failures?: readonly (readonly [loop: string, failures: readonly LoopFailure[]])[];
  /** Of a run that waits: the `questions`, `reason` and `partial` of its error, saved for show. */
  readonly waiting?: string;
}
