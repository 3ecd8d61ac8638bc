// The program of an activity's thread. It runs one at a time, and stays warm for the next.
import { parentPort } from "node:worker_threads";
import type { Files } from "../../iceberg/files/files.ts";
import { openFiles } from "../../iceberg/files/open-files.ts";
import { EventWriter } from "../event-files.ts";
import { faultOf } from "../fault.ts";
import { definitionPath } from "../layout.ts";
import type { Position } from "../protocol.ts";
import { advance } from "./advance.ts";
import { runRange } from "./run-range.ts";
import type { ActivityContext, Ending, News, Task, ToThread } from "./thread-messages.ts";
import { watchedFiles } from "./watched-files.ts";

let cancellation = new AbortController();
let last: { readonly store: string; readonly files: Promise<Files> } | undefined;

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

  const { signal } = cancellation;
  let outage = false;
  try {
    const files = watchedFiles(await storeOf(task), () => (outage = true));
    const events = new EventWriter(files);
    const context: ActivityContext = { files, events, rank: task.rank, signal, tell: send, moveTo };
    const running = task.type === "advance" ? advance(task, context) : runRange(task, context);
    return { type: "done", value: await running.finally(() => events.flush()) };
  } catch (error) {
    return {
      type: "failed",
      fault: faultOf(error),
      outage: outage || (!signal.aborted && (await isAway(task))),
    };
  }
}

/** The next task is most likely of the same run, and an S3 client keeps its connections. */
function storeOf({ submission: { store }, s3 }: Task): Promise<Files> {
  if (last?.store !== store) last = { store, files: openFiles(store, s3) };
  return last.files;
}

/** A folder that is no longer mounted does not fail: it is empty. */
async function isAway(task: Task): Promise<boolean> {
  const path = definitionPath(task.submission.definition);
  return storeOf(task)
    .then(async (files) => !(await files.read(path)))
    .catch(() => true);
}

parentPort?.on("message", (message: ToThread) => {
  if (message.type === "cancel") cancellation.abort();
  else void serve(message).then(send);
});
