import type { Warning } from "../run/events.ts";
import type { LoopFailure } from "../run/tally.ts";

/** What a result has beyond the store's last commit. The last advance writes it. */
export interface Report {
  readonly submission: string;
  readonly warnings: readonly Warning[];
  /** Each loop's last variables, saved for show. Version 1 also wrote reports on the way, without them. */
  readonly variables?: readonly (readonly [loop: string, saved: string])[];
  readonly failures?: readonly (readonly [loop: string, failures: readonly LoopFailure[]])[];
}
