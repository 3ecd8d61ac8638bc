import { filter, firstValueFrom } from "rxjs";
import type { Execution } from "../run/execution.ts";
import type { RunOptions } from "../run/options.ts";
import type { Sink } from "./trace/records.ts";
import { record } from "./trace/record.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { History } from "./history/history.ts";
import { remoteControl } from "./remote-control.ts";
import { serve, type Served, type Subject } from "./server/serve.ts";
import { recordInFile } from "./start-traced.ts";
import { announceOnStandardError, historyBudget, type ViewerOptions } from "./viewer-options.ts";

export interface InspectOptions extends RunOptions, ViewerOptions {
  /** What the page calls the run. */
  readonly title?: string | undefined;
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
export async function inspect(workflow: Workflow, options: InspectOptions = {}): Promise<Inspector> {
  const { port, historyMegabytes = 64, announce = announceOnStandardError, ...others } = options;
  const { title = "workflow", trace, paused = true, ...runOptions } = others;
  const history = new History(historyBudget(historyMegabytes));
  const subject: Subject = { title, source: "live", history, steer() {} };
  // The port comes first, so that nothing has run if it is taken.
  const served = await serve(subject, port);
  let execution: Execution | undefined;

  async function close(): Promise<void> {
    execution?.cancel();
    await execution?.result.catch(() => {});
    await served.close();
  }

  try {
    const sink: Sink = (each) => history.add(each);
    execution =
      trace === undefined
        ? record(sink, workflow, { ...runOptions, paused })
        : recordInFile(workflow, { ...runOptions, paused, trace, title }, sink);
    subject.steer = remoteControl(execution, history.nests);
    const starts = execution.events$.pipe(filter(({ type }) => type === "started"));
    if (!(await firstValueFrom(starts, { defaultValue: undefined }))) await execution.result;
    announce(served.url);
    return { url: served.url, execution, close };
  } catch (error) {
    await close();
    throw error;
  }
}
