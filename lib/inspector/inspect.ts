import { filter, firstValueFrom } from "rxjs";
import { type Execution, launch } from "../execution/execution.ts";
import { RemoteControl } from "./remote-control.ts";
import { serveLive } from "./server/serve-live.ts";
import type { Served } from "./server/serve.ts";
import { closingAtTheEnd, type Runnable, type TraceOptions, workflowOf } from "./start-traced.ts";
import { Recorder } from "./trace/recorder.ts";
import type { Sink } from "./trace/records.ts";
import { traceFile } from "./trace/trace-file.ts";
import { announceOnStandardError, checkPort, historyBudget, type ViewerOptions } from "./viewer-options.ts";
import { withParts } from "./with-parts.ts";

export interface InspectOptions extends Omit<TraceOptions, "trace">, ViewerOptions {
  /** A file to record the run in as well. */
  readonly trace?: string | undefined;
  /** Here the default is to wait for the page's Step or Resume. */
  readonly paused?: boolean | undefined;
}

export interface Inspector extends Served {
  readonly execution: Execution;
  /** Cancels the run if it is still going, and stops serving. Until then the page stays up. */
  readonly close: () => Promise<void>;
}

/** Starts a run, paused, and serves a page that shows and steers it. Rejects if the workflow is refused. */
export async function inspect(flow: Runnable, options: InspectOptions = {}): Promise<Inspector> {
  const workflow = workflowOf(flow);
  const { port, historyMegabytes = 64, announce = announceOnStandardError, ...others } = options;
  const { title = "workflow", trace, traceMegabytes, onTraceWarning, paused = true, ...runOptions } = others;
  let control: RemoteControl | undefined;
  // The port comes first, so that nothing has run if it is taken.
  const settings = { title, port: checkPort(port), budget: historyBudget(historyMegabytes) };
  const served = await serveLive(settings, async (command) => control?.follow(command));
  let execution: Execution | undefined;

  async function close(): Promise<void> {
    execution?.cancel();
    await execution?.result.catch(() => {});
    await served.close();
  }

  try {
    const file = trace === undefined ? undefined : traceFile(trace, title, traceMegabytes);
    const sink: Sink = (record) => {
      if (record.type === "workflow") control?.planned(record);
      file?.write(record);
      served.show(record);
    };
    const recorder = new Recorder(sink, workflow, {
      ...runOptions,
      paused,
      onAsk: runOptions.onAsk ?? leaveToThePage,
    });
    execution = launch(workflow, recorder.options, recorder.overrides);
    recorder.follow(execution.events$);
    const { setBreakpoints } = execution;
    execution = withParts(execution, {
      // The page shows those that the program sets too.
      setBreakpoints: (given) =>
        setBreakpoints(given).then(() => served.show({ type: "breakpoints", breakpoints: [...given] })),
    });
    control = new RemoteControl(execution, recorder);
    if (file) execution = closingAtTheEnd(execution, file, onTraceWarning);
    const starts = execution.events$.pipe(filter(({ type }) => type === "started"));
    if (!(await firstValueFrom(starts, { defaultValue: undefined }))) await execution.result;
    announce(served.url);
    return { url: served.url, execution, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function leaveToThePage(): Promise<never> {
  return new Promise(() => {});
}
