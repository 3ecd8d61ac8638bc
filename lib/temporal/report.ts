import type { Warning } from "../run/events.ts";

/** What a result has beyond the store's last commit. Each advance adds to it. */
export interface Report {
  readonly submission: string;
  readonly warnings: readonly Warning[];
  /** Each loop's last variables, saved for show, once the run has completed. */
  readonly variables?: readonly (readonly [loop: string, saved: string])[];
}
