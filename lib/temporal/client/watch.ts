// Asks the server how a run is doing. Heartbeats carry the progress, so it adds nothing to the history.
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, defaultPayloadConverter } from "@temporalio/client";
import type { Server } from "../find-server.ts";
import type { Heartbeat, Position } from "../protocol.ts";
import type { TemporalEvent } from "./events.ts";

const EVERY_MS = 500;
/** How long work may wait with none running. The server lists a dead worker for minutes, so it cannot be asked. */
const PATIENCE_MS = 3000;
/** Of Temporal's `PendingActivityState`. */
const SCHEDULED = 1;

/** Goes on until the signal aborts, and never rejects. */
export async function watch(
  client: Client,
  { namespace, taskQueue, connection }: Server,
  workflowId: string,
  signal: AbortSignal,
  emit: (event: TemporalEvent) => void,
  alsoEachTime: () => Promise<void>,
): Promise<void> {
  const request = { namespace, execution: { workflowId } };
  const retries = new Set<string>();
  let waiting = { for: "", since: 0, told: false };

  async function look(): Promise<void> {
    const described = await client.withAbortSignal(
      // The SDK leaves a listener on the signal for each call.
      AbortSignal.any([signal]),
      () => client.workflowService.describeWorkflowExecution(request),
    );
    const { pendingWorkflowTask, workflowExecutionInfo } = described;
    // An attempt that finds no answer is no news.
    const pendingActivities = described.pendingActivities.filter(
      ({ activityType }) => activityType?.name !== "awaitAnswer",
    );
    const running = pendingActivities.filter(({ state }) => Number(state) !== SCHEDULED);
    const [furthest] = running
      .flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? [])
      .map((payload) => defaultPayloadConverter.fromPayload<Heartbeat | Position>(payload))
      .map((details) => ("iterations" in details ? details.iterations : details))
      .toSorted((a, b) => (b[0]?.iteration ?? -1) - (a[0]?.iteration ?? -1));
    if (furthest) emit({ type: "progress", iterations: furthest });

    for (const { activityId, lastFailure } of pendingActivities) {
      const reason = lastFailure?.timeoutFailureInfo ? "a worker has gone silent" : lastFailure?.message;
      if (!reason || retries.has(`${activityId} ${reason}`)) continue;
      retries.add(`${activityId} ${reason}`);
      emit({ type: "notice", about: "retry", message: `trying again: ${reason}` });
    }

    const isBusy = running.length > 0 || Boolean(pendingWorkflowTask?.startedTime);
    // A worker that takes an activity and fails it at once shows only in the attempts.
    const state = [
      workflowExecutionInfo?.historyLength,
      ...pendingActivities.map(({ attempt }) => attempt),
    ].join();
    const isDelayed = pendingActivities.some(({ nextAttemptScheduleTime }) => nextAttemptScheduleTime);
    if (isBusy || isDelayed || state !== waiting.for)
      waiting = { for: state, since: Date.now(), told: false };
    if (waiting.told || Date.now() - waiting.since < PATIENCE_MS) return;
    waiting.told = true;
    const message =
      `no worker is polling the task queue "${taskQueue}" in the namespace "${namespace}", or none is free; ` +
      `the run waits for one, with the run's module and --journal if it has them: dalsegno worker --temporal ${connection.address}`;
    emit({ type: "notice", about: "noWorker", message });
  }

  while (!signal.aborted) {
    // Whoever waits for the result reports a server that is gone.
    await sleep(EVERY_MS, undefined, { signal })
      .then(alsoEachTime)
      .then(look)
      .catch(() => {});
  }
}
