import type { Observable } from "rxjs";
import type { Execution, RunEvent, WaitingError, Workflow } from "../index.ts";
import type { TemporalEvent, TemporalExecution } from "../temporal/index.ts";
import type { Arguments } from "./command.ts";
import { type CallCounts, countCall, noCalls } from "./count-call.ts";
import { json } from "./flags/json.ts";
import { formatSteps } from "./format/format-calls.ts";
import type { LinePrinter } from "./line-printer.ts";
import { showProgress } from "./show-progress.ts";
import { terminal } from "./terminal.ts";

/** Follows a run, and prints its results or the questions that it has stopped at. Rejects as the run does. */
export async function reportRun(
  execution: Execution | TemporalExecution,
  workflow: Workflow,
  { flags }: Arguments,
  lines: LinePrinter | undefined,
): Promise<void> {
  const stopProgress = showProgress(execution.events$);
  // Where no result is printed, what the run has paid for is told all the same.
  const tellCalls = countCalls(execution.events$);
  try {
    if (lines) return await lines.print(execution).finally(stopProgress).then(tellCalls);
    const result = await execution.result.finally(stopProgress);
    const { formatResult } = flags.has(json.name)
      ? await import("./format/result-as-json.ts")
      : await import("./format/result-as-text.ts");
    for await (const piece of formatResult(result, workflow)) if (!terminal.out(piece)) return;
  } catch (error) {
    if ((error as Error).name === "WaitingError") {
      const { questions, reason, steps } = error as WaitingError;
      const { questionsAsJson, questionsAsText } = await import("./format/format-questions.ts");
      const pieces = flags.has(json.name) ? questionsAsJson(questions, reason) : questionsAsText(questions);
      // Among lines of rows, a question would pass for one.
      for (const piece of pieces) terminal[lines ? "err" : "out"](piece);
      terminal.err(formatSteps(steps));
    } else tellCalls();
    throw error;
  }
}

function countCalls(events$: Observable<RunEvent | TemporalEvent>): () => void {
  const steps = new Map<string, CallCounts>();
  events$.subscribe((event) => {
    if (event.type === "callEnded")
      steps.set(event.step, countCall(steps.get(event.step) ?? noCalls(), event));
  });
  return () => terminal.err(formatSteps(Object.fromEntries(steps)));
}
