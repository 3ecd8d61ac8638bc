import { ActivityCancellationType, proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../protocol.ts";

export const { advance, runRange } = proxyActivities<Activities>({
  // Temporal wants a limit. It is the heartbeat that tells a dead worker from a long iteration.
  startToCloseTimeout: "3650 days",
  heartbeatTimeout: "6s",
  // Not for ever: an iteration that runs its worker out of memory would go round and take down every one.
  retry: { initialInterval: "250ms", maximumInterval: "5s", maximumAttempts: 10 },
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
});
