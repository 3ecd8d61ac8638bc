import { readTrace, TraceError } from "./trace/read-trace.ts";
import { History } from "./history/history.ts";
import { runSubject } from "./server/run-subject.ts";
import { serve, type Served } from "./server/serve.ts";
import { announceOnStandardError, checkPort, historyBudget, type ViewerOptions } from "./viewer-options.ts";

export interface ReplayOptions extends ViewerOptions {
  /** Gives up reading the file. */
  readonly signal?: AbortSignal | undefined;
}

export interface Replay extends Served {
  readonly messages: number;
  /** The file stops before the run's end, and is shown as far as it goes. */
  readonly truncated: boolean;
}

/** Serves the page for a recorded run. Rejects with a `TraceError` if the file cannot be shown. */
export async function replay(path: string, options: ReplayOptions = {}): Promise<Replay> {
  const { port, historyMegabytes = 512, announce = announceOnStandardError, signal } = options;
  const history = new History(historyBudget(historyMegabytes));
  const { title, truncated } = await readTrace(path, (record) => history.add(record), signal);
  if (history.summary.actors.length === 0) {
    const { failure } = history.status ?? {};
    const reason = failure ? `its run never started: ${failure.reason}` : "it stops before its run starts";
    throw new TraceError(`Cannot open the trace ${path}: ${reason}`);
  }
  const source = truncated ? "truncatedTrace" : "trace";
  const served = await serve(runSubject({ title, source, history, steer }), checkPort(port));
  announce(served.url);
  return { ...served, messages: history.messages, truncated };
}

function steer(): never {
  throw new Error("A recorded run cannot be steered.");
}
