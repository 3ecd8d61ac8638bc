import type { Execution, WaitingError } from "../index.ts";
import type { TemporalExecution } from "../temporal/index.ts";
import type { Arguments } from "./command.ts";
import { json } from "./flags/json.ts";
import type { LinePrinter } from "./line-printer.ts";
import { showProgress } from "./show-progress.ts";
import { terminal } from "./terminal.ts";

/** Follows a run, and prints its results or the questions that it has stopped at. Rejects as the run does. */
export async function reportRun(
  execution: Execution | TemporalExecution,
  { flags }: Arguments,
  lines: LinePrinter | undefined,
): Promise<void> {
  const stopProgress = showProgress(execution.events$);
  try {
    if (lines) return await lines.print(execution).finally(stopProgress);
    const result = await execution.result.finally(stopProgress);
    const { formatResult } = flags.has(json.name)
      ? await import("./format/result-as-json.ts")
      : await import("./format/result-as-text.ts");
    for await (const piece of formatResult(result)) if (!terminal.out(piece)) return;
  } catch (error) {
    if ((error as Error).name !== "WaitingError") throw error;
    const { questionsAsJson, questionsAsText } = await import("./format/format-questions.ts");
    const format = flags.has(json.name) ? questionsAsJson : questionsAsText;
    // Among lines of rows, a question would pass for one.
    for (const piece of format((error as WaitingError).questions)) terminal[lines ? "err" : "out"](piece);
    throw error;
  }
}
