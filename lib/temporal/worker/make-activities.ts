// The activities as Temporal calls them: each hands its task to a thread, and heartbeats until that is through.
import { ApplicationFailure, Context } from "@temporalio/activity";
import { openFiles } from "../../iceberg/files/open-files.ts";
import { ownerPath } from "../../iceberg/layout.ts";
import { printToStandardError } from "../../run/hosts.ts";
import { limits } from "../../validation/limits.ts";
import { errorOf, faultOf, isTransient, WORKERS_LOST } from "../fault.ts";
import type { WorkerOptions } from "../options.ts";
import type { Activities, Fault, Heartbeat, RangeDone, Spread } from "../protocol.ts";
import { tooNew } from "../workflow/version.ts";
import type { ActivityThreads } from "./activity-threads.ts";
import { Attempts, type Count } from "./attempts.ts";
import type { Assignment, Ending, News } from "./thread-messages.ts";

/** A cancellation arrives as the answer to a heartbeat, so this is also how long one takes. */
export const HEARTBEAT_MS = 500;

export function makeActivities(threads: ActivityThreads, options: WorkerOptions): Activities {
  const { s3, print = printToStandardError } = options;

  async function perform(assignment: Assignment): Promise<unknown> {
    const context = Context.current();
    const { attempt, heartbeatDetails } = context.info as { attempt: number; heartbeatDetails?: Heartbeat };
    const attempts = new Attempts(attempt, heartbeatDetails);
    const iterations = new Float64Array(new SharedArrayBuffer(8 * limits.nestingDepth));
    let loops: readonly string[] = [];
    let owner: string | undefined;

    function beat(count: Count): void {
      const position = loops.map((loop, depth) => ({ loop, iteration: iterations[depth] ?? 0 }));
      context.heartbeat({ iterations: position, ...count } satisfies Heartbeat);
    }

    function hear(news: News): void {
      if (news.type === "print") print(news.text);
      else if (news.type === "owning") owner = news.owner;
      else if (news.type === "committed") attempts.progress();
      else loops = news.loops;
    }

    async function afterDeath(error: unknown): Promise<Ending> {
      // This process lives on, so the store would take its dead thread for a living owner.
      if (owner) await (await openFiles(assignment.submission.store, s3)).remove(ownerPath(owner));
      return { type: "failed", fault: faultOf(error), outage: false };
    }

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
    const ending = await threads
      .run(
        { ...assignment, s3, iterations, rank: context.info.currentAttemptScheduledTimestampMs },
        context.cancellationSignal,
        hear,
      )
      .catch(afterDeath)
      .finally(() => clearInterval(beating));
    if (ending.type === "done") return ending.value;
    const cancellation = context.cancellationSignal.reason as Error | undefined;
    if (cancellation?.message === "WORKER_SHUTDOWN") throw handBack("a worker was stopped");
    context.cancellationSignal.throwIfAborted();
    const { fault, outage } = ending;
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
  };
}
