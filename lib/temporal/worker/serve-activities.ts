// The program of an activity's thread. It runs one at a time, and stays warm for the next.
import { parentPort } from "node:worker_threads";
import { faultOf } from "../fault.ts";
import type { Position } from "../protocol.ts";
import { advance } from "./advance.ts";
import { runRange } from "./run-range.ts";
import type { ActivityContext, Ending, News, Task, ToThread } from "./thread-messages.ts";

let cancellation = new AbortController();

function send(message: News | Ending): void {
  parentPort?.postMessage(message);
}

async function serve(task: Task): Promise<Ending> {
  cancellation = new AbortController();
  let loops: readonly string[] = [];

  function moveTo(position: Position): void {
    position.forEach(({ iteration }, depth) => (task.iterations[depth] = iteration));
    if (position.length === loops.length && position.every(({ loop }, depth) => loop === loops[depth]))
      return;
    loops = position.map(({ loop }) => loop);
    send({ type: "loops", loops });
  }

  const context: ActivityContext = { s3: task.s3, signal: cancellation.signal, tell: send, moveTo };
  try {
    const value = await (task.type === "advance" ? advance(task, context) : runRange(task, context));
    return { type: "done", value };
  } catch (error) {
    return { type: "failed", fault: faultOf(error) };
  }
}

parentPort?.on("message", (message: ToThread) => {
  if (message.type === "cancel") cancellation.abort();
  else void serve(message).then(send);
});
