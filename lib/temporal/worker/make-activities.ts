// The activities as Temporal calls them: each hands its task to a thread, and heartbeats until that is through.
import { ApplicationFailure, Context } from "@temporalio/activity";
import { openFiles } from "../../iceberg/files/open-files.ts";
import { ownerPath } from "../../iceberg/layout.ts";
import { printToStandardError } from "../../run/hosts.ts";
import { limits } from "../../validation/limits.ts";
import { errorOf, faultOf, isTransient } from "../fault.ts";
import type { WorkerOptions } from "../options.ts";
import type { Activities, Position, RangeDone, Spread } from "../protocol.ts";
import type { ActivityThreads } from "./activity-threads.ts";
import type { Assignment, Ending, News } from "./thread-messages.ts";

/** A cancellation arrives as the answer to a heartbeat, so this is also how long one takes. */
export const HEARTBEAT_MS = 500;

export function makeActivities(threads: ActivityThreads, options: WorkerOptions): Activities {
  const { s3, print = printToStandardError } = options;

  async function perform(assignment: Assignment): Promise<unknown> {
    const context = Context.current();
    const iterations = new Float64Array(new SharedArrayBuffer(8 * limits.nestingDepth));
    let loops: readonly string[] = [];
    let owner: string | undefined;

    function hear(news: News): void {
      if (news.type === "print") print(news.text);
      else if (news.type === "owning") owner = news.owner;
      else loops = news.loops;
    }

    async function afterDeath(error: unknown): Promise<Ending> {
      // This process lives on, so the store would take its dead thread for a living owner.
      if (owner) await (await openFiles(assignment.submission.store, s3)).remove(ownerPath(owner));
      return { type: "failed", fault: faultOf(error) };
    }

    const running = threads.run({ ...assignment, s3, iterations }, context.cancellationSignal, hear);
    const position = (): Position =>
      loops.map((loop, depth) => ({ loop, iteration: iterations[depth] ?? 0 }));
    const beating = setInterval(() => context.heartbeat(position()), HEARTBEAT_MS);
    const ending = await running.catch(afterDeath).finally(() => clearInterval(beating));
    if (ending.type === "done") return ending.value;
    context.cancellationSignal.throwIfAborted();
    const { name, message } = errorOf(ending.fault);
    const nonRetryable = !isTransient(ending.fault);
    throw ApplicationFailure.create({ type: name, message, nonRetryable, details: [ending.fault] });
  }

  return {
    advance(task) {
      const opening = task.opening && Context.current().info.attempt === 1;
      return perform({ ...task, type: "advance", opening }) as Promise<Spread | null>;
    },
    runRange: (task) => perform({ ...task, type: "range" }) as Promise<RangeDone>,
  };
}
