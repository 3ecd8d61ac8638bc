import { basename } from "node:path";
import type { Execution, RunOptions, Workflow } from "../index.ts";
import { inspect, startTraced } from "../inspector/index.ts";
import { type Arguments, UsageError } from "./command.ts";
import * as flag from "./flags/inspect.ts";
import { reportFailure } from "./report-failure.ts";
import { stayUp } from "./stay-up.ts";
import { terminal } from "./terminal.ts";

/** `run` with `--inspect`, `--trace` or both. `report` follows the run and prints its results. */
export async function runWatched(
  { workflow, options }: { workflow: Workflow; options: RunOptions },
  { operand, flags }: Arguments,
  signal: AbortSignal,
  report: (execution: Execution) => Promise<void>,
): Promise<void> {
  const [trace] = flags.get(flag.trace.name) ?? [];
  const traceMegabytes = flag.readTraceLimit(flags.get(flag.traceLimit.name));
  if (trace === undefined && traceMegabytes !== undefined)
    throw new UsageError("--trace-limit needs --trace");
  const onTraceWarning = (message: string): void => terminal.warn(message);
  const watched = { ...options, title: basename(operand), traceMegabytes, onTraceWarning };
  if (trace !== undefined && !flags.has(flag.inspect.name)) {
    return report(startTraced(workflow, { ...watched, trace }));
  }
  const port = flag.readPort(flags.get(flag.inspect.name));
  const announce = (url: string): void =>
    terminal.err(`Inspector: ${url}\nThe run is paused; step or resume it there.\n`);
  const inspector = await inspect(workflow, { ...watched, port, trace, announce });
  // A failure is what one most wants to look at, so the page outlasts it.
  await report(inspector.execution).catch((error: unknown) => signal.aborted || reportFailure(error));
  await stayUp(inspector, signal);
}
