import type { Execution } from "../run/execution.ts";
import type { RunOptions } from "../run/options.ts";
import type { Sink } from "./trace/records.ts";
import { record } from "./trace/record.ts";
import { traceFile } from "./trace/trace-file.ts";
import type { Workflow } from "../workflow/workflow.ts";

export interface TraceOptions extends RunOptions {
  /** The file to record the run in; gzipped if its name ends in `.gz`. */
  readonly trace: string;
  /** What the page calls the run. */
  readonly title?: string | undefined;
}

/** As `start`, and records the run. The file is complete when the result settles. */
export function startTraced(workflow: Workflow, options: TraceOptions): Execution {
  return recordInFile(workflow, options, () => {});
}

export function recordInFile(
  workflow: Workflow,
  { trace, title = "workflow", ...options }: TraceOptions,
  also: Sink,
): Execution {
  const file = traceFile(trace, title);
  const sink: Sink = (each) => {
    file.write(each);
    also(each);
  };
  const execution = record(sink, workflow, options);
  // A full disk must not cost the run's result, nor hide its own error.
  const result = execution.result.finally(() => {
    try {
      file.close();
    } catch (error) {
      process.emitWarning(`${(error as Error).message}. The trace stops before the end of the run.`);
    }
  });
  result.catch(() => {});
  return { ...execution, result };
}
