// The activities as Temporal calls them: each hands its task to a thread, and heartbeats until that is through.
import { ApplicationFailure, Context } from "@temporalio/activity";
import { errorOf, isTransient, WORKERS_LOST } from "../fault.ts";
import type { Activities, Fault, Heartbeat, RangeDone, Spread } from "../protocol.ts";
import { tooNew } from "../workflow/version.ts";
import { Attempts, type Count } from "./attempts.ts";
import type { Assignment } from "./channel.ts";
import { isAnswered } from "./is-answered.ts";
import { ServedActivity, type Serving } from "./served-activity.ts";

/** A cancellation arrives as the answer to a heartbeat, so this is also how long one takes. */
export const HEARTBEAT_MS = 500;

export function makeActivities(serving: Serving): Activities {
  async function perform(assignment: Assignment): Promise<unknown> {
    const context = Context.current();
    const { attempt, activityId, workflowExecution, currentAttemptScheduledTimestampMs: rank } = context.info;
    const attempts = new Attempts(attempt, context.info.heartbeatDetails as Heartbeat | undefined);
    const activity = new ServedActivity(assignment, serving, () => attempts.progress());
    const beat = (count: Count): void =>
      context.heartbeat({ iterations: activity.position, ...count } satisfies Heartbeat);

    /** With a count, Temporal tries again. */
    function failure(fault: Fault, next: Count | undefined): ApplicationFailure {
      if (next) beat(next);
      const { name, message } = errorOf(fault);
      return ApplicationFailure.create({ type: name, message, nonRetryable: !next, details: [fault] });
    }
    const handBack = (reason: string): Error => failure({ reason, place: {} }, attempts.end("handedBack"));

    if (attempts.areUsedUp) throw failure({ reason: WORKERS_LOST, place: {} }, undefined);
    const reason = tooNew(assignment.submission);
    if (reason) throw handBack(reason);
    if (attempt > 1) beat(attempts.ifLost);
    const beating = setInterval(() => beat(attempts.ifLost), HEARTBEAT_MS);
    const part = { name: `${workflowExecution?.runId} ${activityId}`, attempt };
    const outcome = await activity
      .perform(part, rank, context.cancellationSignal)
      .finally(() => clearInterval(beating));
    if (outcome.type === "done") return outcome.value;
    const cancellation = context.cancellationSignal.reason as Error | undefined;
    if (cancellation?.message === "WORKER_SHUTDOWN") throw handBack("a worker was stopped");
    context.cancellationSignal.throwIfAborted();
    const { fault, outage } = outcome;
    throw failure(
      fault,
      outage || isTransient(fault) ? attempts.end(outage ? "outage" : "failed") : undefined,
    );
  }

  return {
    advance(task) {
      const opening = task.opening && Context.current().info.attempt === 1;
      return perform({ ...task, type: "advance", opening }) as Promise<Spread | null>;
    },
    runRange: (task) => perform({ ...task, type: "range" }) as Promise<RangeDone>,
    async awaitAnswer(task) {
      if (!(await isAnswered(task, serving)))
        throw ApplicationFailure.create({ message: "no answer yet", category: "BENIGN" });
    },
    async endJob(ticket, ending) {
      const job = await serving.jobs?.join(ticket);
      await job?.end(ending);
    },
  };
}
