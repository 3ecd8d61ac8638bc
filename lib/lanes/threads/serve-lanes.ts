// The program of a lane thread. It serves one run at a time.
import { parentPort } from "node:worker_threads";
import type { CallMessage } from "../channel/calls.ts";
import { ServedRun } from "./served-run.ts";
import { type Idle, IS_LANE_THREAD } from "./thread-messages.ts";

/** After this long without a message, the port no longer keeps the thread busy, so Node can tell whether anything does. */
const QUIET_MS = 100;

const port = parentPort!;
const quiet = setTimeout(() => port.unref(), QUIET_MS);
let served: ServedRun | undefined;
let received = 0;

Object.assign(globalThis, { [IS_LANE_THREAD]: true });

port.on("message", (message: CallMessage) => {
  received += 1;
  quiet.refresh();
  served ??= new ServedRun((answer) => port.postMessage(answer));
  served.calls.receive(message);
  if ("method" in message && message.method === "end") served = undefined;
});

process.on("beforeExit", () => {
  port.ref();
  port.postMessage({ received } satisfies Idle);
});
