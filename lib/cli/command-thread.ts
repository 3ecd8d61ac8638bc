// The thread in which a command executes, and with it the user's JavaScript.
import { parentPort, workerData } from "node:worker_threads";
import { commands } from "./commands.ts";
import { exitStatus } from "./exit-status.ts";
import { reportFailure } from "./report-failure.ts";
import type { Assignment } from "./supervise.ts";
import { terminal } from "./terminal.ts";

const { command, args } = workerData as Assignment;
const cancellation = new AbortController();
const exit = process.exit.bind(process);
/** What the user's code did behind the run's back. The run is cancelled first, so that it puts files back. */
let fault: { readonly error: unknown } | undefined;
let executing = true;

parentPort?.on("message", () => {
  parentPort?.postMessage("cancelling");
  cancellation.abort();
});
parentPort?.unref();

// Standard output is for results, whatever a snippet or a workflow module prints.
for (const stream of [process.stdout, process.stderr]) {
  stream.write = (data: string | Uint8Array, ...rest: unknown[]) => {
    terminal.err(data);
    const callback = rest.at(-1);
    if (typeof callback === "function") process.nextTick(callback);
    return true;
  };
}

function fail(error: unknown): never {
  if (fault) return exit(reportFailure(fault.error));
  return exit(cancellation.signal.aborted ? exitStatus.interrupted : reportFailure(error));
}

function abandon(error: unknown): void {
  if (!cancellation.signal.aborted) fault = { error };
  if (executing) cancellation.abort();
  else fail(error);
}

function stalled(): void {
  const error = new Error("The workflow waits for a promise that can never settle.");
  if (cancellation.signal.aborted) fail(error);
  // Node asks again only if there has been more to do: here, if the cancel stalls too.
  setImmediate(abandon, error);
}

process.on("uncaughtException", abandon).on("beforeExit", stalled);
await commands
  .find(({ name }) => name === command)
  ?.execute(args, cancellation.signal, () => {
    process.exit = (status) => {
      const error = new Error(`The workflow called process.exit(${status ?? ""}) before its run had ended.`);
      if (!executing) return exit(status);
      abandon(error);
      throw error;
    };
  })
  .catch(fail);
executing = false;
process.off("beforeExit", stalled);

if (fault) fail(fault.error);
// A timer that the user's code left running must not outlast Ctrl-C.
if (cancellation.signal.aborted) exit();
cancellation.signal.addEventListener("abort", () => exit());
