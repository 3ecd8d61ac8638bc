import type { RunEvent } from "../../run/events.ts";
import type { Position } from "../protocol.ts";

/** What `events$` tells of a run on Temporal. It completes after the last of these, and never errors. */
export type TemporalEvent =
  | { readonly type: "started"; readonly workflowId: string }
  /** The iteration of each loop under way, outermost first, about twice a second. Of a loop that spreads, the highest. */
  | { readonly type: "progress"; readonly iterations: Position }
  /** About the cluster, not the workflow. */
  | { readonly type: "notice"; readonly about: "attached" | "noWorker" | "retry"; readonly message: string }
  | Extract<RunEvent, { type: "retrying" | "iterationSkipped" | "asked" | "warning" | "failed" | "parked" }>
  | { readonly type: "completed" | "cancelled" };
