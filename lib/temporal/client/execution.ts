// One run on Temporal as its client sees it.
import { type Observable, Subject } from "rxjs";
import { isSignal } from "../../run/options.ts";
import { WaitingError } from "../../run/questions/question.ts";
import type { RunResult } from "../../run/run-result.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import { loadSdk } from "../load-sdk.ts";
import type { TemporalRunOptions } from "../options.ts";
import { accept } from "./accept.ts";
import type { TemporalEvent } from "./events.ts";

export interface TemporalExecution {
  readonly events$: Observable<TemporalEvent>;
  /** Rejects as a local run does, or with an `Error` if Temporal cannot be reached. */
  readonly result: Promise<RunResult>;
  /** Cancels the run on the workers too. Running it again resumes it. */
  readonly cancel: () => void;
}

/** Submits a workflow to Temporal, or attaches to the run that the store already has there. */
export function start(workflow: Workflow, options: TemporalRunOptions): TemporalExecution {
  const events = new Subject<TemporalEvent>();
  const cancellation = new AbortController();
  // Anything else is refused with the other options.
  const signal = isSignal(options.signal) ? options.signal : undefined;

  function cancel(): void {
    const error = new DOMException("The run was cancelled", "AbortError");
    cancellation.abort(Object.assign(error, { cause: signal?.reason as unknown }));
  }

  async function execute(): Promise<RunResult> {
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      const accepted = await accept(workflow, options, cancellation.signal);
      const { submitAndWait } = await loadSdk(import("./submit-and-wait.ts"));
      const result = await submitAndWait(
        accepted,
        options,
        { signal: cancellation.signal, cancel },
        (event) => events.next(event),
      );
      events.next({ type: "completed" });
      return result;
    } catch (cause) {
      const error = cause as Error;
      if (error instanceof WaitingError) events.next({ type: "parked", questions: error.questions });
      else events.next(error.name === "AbortError" ? { type: "cancelled" } : { type: "failed", error });
      throw error;
    } finally {
      signal?.removeEventListener("abort", cancel);
      events.complete();
    }
  }

  const result = execute();
  // Whoever only watches `events$` has been told.
  result.catch(() => {});
  return { events$: events.asObservable(), result, cancel };
}

export async function run(workflow: Workflow, options: TemporalRunOptions): Promise<RunResult> {
  return start(workflow, options).result;
}
