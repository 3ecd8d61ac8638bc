// The program of an activity's thread. It runs one at a time, and stays warm for the next.
import { parentPort } from "node:worker_threads";
import { asyncScheduler, Subject, throttleTime } from "rxjs";
import { faultOf } from "../fault.ts";
import type { Position } from "../protocol.ts";
import { advance } from "./advance.ts";
import { runRange } from "./run-range.ts";
import type { ActivityContext, Ending, News, ToThread } from "./thread-messages.ts";

const POSITION_EVERY_MS = 100;

let cancellation = new AbortController();

function send(message: News | Ending): void {
  parentPort?.postMessage(message);
}

async function serve(task: Exclude<ToThread, { type: "cancel" }>): Promise<Ending> {
  cancellation = new AbortController();
  const positions = new Subject<Position>();
  const telling = positions
    .pipe(throttleTime(POSITION_EVERY_MS, asyncScheduler, { leading: true, trailing: true }))
    .subscribe((position) => send({ type: "position", position }));
  const context: ActivityContext = {
    s3: task.s3,
    signal: cancellation.signal,
    tell: send,
    moveTo: (position) => positions.next(position),
  };
  try {
    const value = await (task.type === "advance" ? advance(task, context) : runRange(task, context));
    return { type: "done", value };
  } catch (error) {
    return { type: "failed", fault: faultOf(error) };
  } finally {
    telling.unsubscribe();
  }
}

parentPort?.on("message", (message: ToThread) => {
  if (message.type === "cancel") cancellation.abort();
  else void serve(message).then(send);
});
