// Activities run on threads, so that heartbeats go on while a snippet computes, and a stuck one can be ended.
import { MessageChannel, type Worker } from "node:worker_threads";
import { type CallMessage, Calls } from "../../lanes/channel/calls.ts";
import { shareTurns } from "../../operators/sql/turns.ts";
import { startWorker } from "../../snippets/start-worker.ts";
import type { OfActivity, OfWorker, Outcome, Task } from "./channel.ts";

/** A cancelled activity that has not tidied up by then is stuck in a snippet. */
const GRACE_MS = 1500;

export interface Performance {
  /** Rejects if the thread is gone before the activity has ended. */
  readonly outcome: Promise<Outcome>;
  readonly calls: Calls<OfActivity>;
}

export class ActivityThreads {
  readonly #idle = new Set<Worker>();

  /** Starts a thread ahead of the first activity. */
  warmUp(): void {
    this.#idle.add(this.#start());
  }

  perform(task: Task, signal: AbortSignal, worker: OfWorker): Performance {
    signal.throwIfAborted();
    // The last to be used is the warmest.
    const thread = [...this.#idle].at(-1) ?? this.#start();
    this.#idle.delete(thread);
    // A port of its own, so that nothing which this activity says late can reach the next.
    const { port1: port, port2: theirs } = new MessageChannel();
    const calls = new Calls<OfActivity>((message) => port.postMessage(message), worker);
    let timer: NodeJS.Timeout | undefined;
    let reason = "exited";
    const onError = (error: unknown): void => void (reason = `failed: ${String(error)}`);
    const onExit = (): void => void calls.break(new Error(`a worker's thread ${reason}`));
    function cancel(): void {
      calls.send("cancel");
      timer = setTimeout(() => (port.close(), void thread.terminate()), GRACE_MS);
    }
    port.on("message", (message: CallMessage) => calls.receive(message));
    thread.on("error", onError).on("exit", onExit).postMessage(theirs, [theirs]);
    signal.addEventListener("abort", cancel);
    const outcome = calls
      .call("perform", task)
      .then((ended) => (this.#idle.add(thread), ended))
      .finally(() => {
        clearTimeout(timer);
        signal.removeEventListener("abort", cancel);
        thread.off("error", onError).off("exit", onExit);
        port.close();
      });
    return { outcome, calls };
  }

  /** Call it once no activity is running. */
  async close(): Promise<void> {
    await Promise.all([...this.#idle].map((thread) => thread.terminate()));
  }

  #start(): Worker {
    shareTurns();
    const thread = startWorker(new URL("./serve-activities.js", import.meta.url));
    const forget = (): void => void this.#idle.delete(thread);
    return thread.on("error", forget).on("exit", forget);
  }
}
