// The thread in which a command executes, and with it the user's JavaScript.
import { parentPort, workerData } from "node:worker_threads";
import { commands } from "./commands.ts";
import { exitStatus } from "./exit-status.ts";
import { reportFailure } from "./report-failure.ts";
import type { Assignment } from "./supervise.ts";
import { terminal } from "./terminal.ts";

const { command, args } = workerData as Assignment;
const cancellation = new AbortController();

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
  process.exit(cancellation.signal.aborted ? exitStatus.interrupted : reportFailure(error));
}

const stalled = () => fail(new Error("The workflow waits for a promise that can never settle."));

process.on("uncaughtException", fail).on("beforeExit", stalled);
await commands
  .find(({ name }) => name === command)
  ?.execute(args, cancellation.signal)
  .catch(fail);
process.off("beforeExit", stalled);

// A timer that the user's code left running must not outlast Ctrl-C.
if (cancellation.signal.aborted) process.exit();
cancellation.signal.addEventListener("abort", () => process.exit());
