import type { Execution } from "../execution/execution.ts";
import type { RunOptions } from "../run/options.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { record } from "./trace/record.ts";
import { type TraceFile, traceFile } from "./trace/trace-file.ts";
import { withParts } from "./with-parts.ts";

export interface TraceOptions extends RunOptions {
  /** The file to record the run in; gzipped if its name ends in `.gz`. */
  readonly trace: string;
  /** The most megabytes of text that the trace may hold; by default 100. Past that, its middle is dropped. */
  readonly traceMegabytes?: number | undefined;
  /** What the page calls the run. */
  readonly title?: string | undefined;
  /** Takes word that the trace is not what was asked for. By default it is a warning of the process. */
  readonly onTraceWarning?: ((message: string) => void) | undefined;
}

/** A workflow, or a builder's flow. */
export type Runnable = Workflow | { build(): Workflow };

export function workflowOf(flow: Runnable): Workflow {
  return "build" in flow ? flow.build() : flow;
}

/** As `start`, and records the run. The file is complete when the result settles. */
export function startTraced(flow: Runnable, options: TraceOptions): Execution {
  const { trace, traceMegabytes, title = "workflow", onTraceWarning, ...runOptions } = options;
  const workflow = workflowOf(flow);
  const file = traceFile(trace, title, traceMegabytes);
  return closingAtTheEnd(record(file.write, workflow, runOptions), file, onTraceWarning);
}

export function closingAtTheEnd(
  execution: Execution,
  file: TraceFile,
  warn = (message: string): void => process.emitWarning(message),
): Execution {
  // A full disk must not cost the run's result, nor hide its own error.
  const result = execution.result.finally(() => {
    try {
      if (!file.close()) warn(`Nothing ran, so the trace ${file.path} is still that of an earlier run.`);
    } catch (error) {
      warn(`${(error as Error).message}. The trace stops before the end of the run.`);
    }
  });
  result.catch(() => {});
  return withParts(execution, { result });
}
