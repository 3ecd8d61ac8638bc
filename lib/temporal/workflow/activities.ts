import { ActivityCancellationType, proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../protocol.ts";

export const { advance, runRange } = proxyActivities<Activities>({
  // Temporal wants a limit. It is the heartbeat that tells a dead worker from a long iteration.
  startToCloseTimeout: "3650 days",
  heartbeatTimeout: "6s",
  // The activity itself knows which attempts count, and when to give up.
  retry: { initialInterval: "250ms", maximumInterval: "5s" },
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
});

export const { awaitAnswer } = proxyActivities<Activities>({
  startToCloseTimeout: "10s",
  retry: { initialInterval: "1s", backoffCoefficient: 1.2, maximumInterval: "30s" },
  cancellationType: ActivityCancellationType.TRY_CANCEL,
});

export const { endJob } = proxyActivities<Activities>({
  scheduleToCloseTimeout: "10s",
  retry: { maximumAttempts: 1 },
});
