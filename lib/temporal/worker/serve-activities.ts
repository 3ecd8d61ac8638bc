// The program of an activity's thread. It runs one at a time, and stays warm for the next.
import { type MessagePort, parentPort } from "node:worker_threads";
import { type CallMessage, Calls } from "../../lanes/channel/calls.ts";
import { tellEvent } from "../../lanes/channel/events.ts";
import { isForClient } from "../event-files.ts";
import { faultOf } from "../fault.ts";
import { definitionPath } from "../layout.ts";
import type { Position } from "../protocol.ts";
import { advance } from "./advance.ts";
import type { ActivityContext, OfActivity, OfWorker, Outcome, Task } from "./channel.ts";
import { JobElsewhere } from "./job-elsewhere.ts";
import { forgetLoop, runRange } from "./run-range.ts";
import { storeOf, watchedFiles } from "./store-files.ts";

class Activity implements OfActivity {
  readonly #worker: Calls<OfWorker>;
  readonly #cancellation = new AbortController();
  #job: JobElsewhere | undefined;
  #loops: readonly string[] = [];

  constructor(port: MessagePort) {
    this.#worker = new Calls((message) => port.postMessage(message), this);
    port.on("message", (message: CallMessage) => this.#worker.receive(message));
  }

  async perform(task: Task): Promise<Outcome> {
    const { submission, s3, served, rank, run, isObserved } = task;
    const [worker, { signal }] = [this.#worker, this.#cancellation];
    this.#job = submission.job && new JobElsewhere(worker, submission.job, run!);
    let outage = false;
    try {
      const context: ActivityContext = {
        files: watchedFiles(await storeOf(submission, s3), () => (outage = true)),
        job: this.#job,
        worker,
        served,
        rank,
        signal,
        print: (text) => worker.send("print", text),
        tell(event) {
          if (isObserved || isForClient(event)) tellEvent(worker, event);
        },
        moveTo: (position) => this.#moveTo(position, task.iterations),
      };
      if (task.type === "advance") await forgetLoop();
      const value = await (task.type === "advance" ? advance(task, context) : runRange(task, context));
      return { type: "done", value };
    } catch (error) {
      outage ||= !signal.aborted && (await isAway(task));
      return { type: "failed", fault: faultOf(error), outage };
    }
  }

  cancel(): void {
    this.#cancellation.abort();
  }

  answer(token: string, answer: string): void {
    this.#job?.onAnswer?.(token, answer);
  }

  #moveTo(position: Position, iterations: Float64Array): void {
    const loops = this.#loops;
    position.forEach(({ iteration }, depth) => (iterations[depth] = iteration));
    if (position.length === loops.length && position.every(({ loop }, depth) => loop === loops[depth]))
      return;
    this.#worker.send("enterLoops", (this.#loops = position.map(({ loop }) => loop)));
  }
}

/** A folder that is no longer mounted does not fail: it is empty. */
async function isAway({ submission, s3 }: Task): Promise<boolean> {
  const path = definitionPath(submission.definition);
  return storeOf(submission, s3)
    .then(async (files) => !(await files.read(path)))
    .catch(() => true);
}

parentPort?.on("message", (port: MessagePort) => new Activity(port));
