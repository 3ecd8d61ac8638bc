// Activities run on threads, so that heartbeats go on while a snippet computes, and a stuck one can be ended.
import type { Worker } from "node:worker_threads";
import { shareTurns } from "../../operators/sql/turns.ts";
import { startWorker } from "../../snippets/start-worker.ts";
import type { Ending, News, Task, ToThread } from "./thread-messages.ts";

/** A cancelled activity that has not tidied up by then is stuck in a snippet. */
const GRACE_MS = 1500;

export class ActivityThreads {
  readonly #idle = new Set<Worker>();

  /** Starts a thread ahead of the first activity. */
  warmUp(): void {
    this.#idle.add(this.#start());
  }

  /** Rejects if the thread is gone before the activity has ended. */
  async run(task: Task, signal: AbortSignal, hear: (news: News) => void): Promise<Ending> {
    signal.throwIfAborted();
    // The last to be used is the warmest.
    const thread = [...this.#idle].at(-1) ?? this.#start();
    this.#idle.delete(thread);
    let timer: NodeJS.Timeout | undefined;
    let reason = "exited";

    return new Promise((resolve, reject) => {
      const cancel = (): void => {
        thread.postMessage({ type: "cancel" } satisfies ToThread);
        timer = setTimeout(() => {
          thread.off("message", listeners.message);
          void thread.terminate();
        }, GRACE_MS);
      };
      const listeners = {
        message: (message: News | Ending): void => {
          if (message.type !== "done" && message.type !== "failed") return hear(message);
          leave();
          this.#idle.add(thread);
          resolve(message);
        },
        error: (error: unknown): void => void (reason = `failed: ${String(error)}`),
        exit(): void {
          leave();
          reject(new Error(`a worker's thread ${reason}`));
        },
      };
      function leave(): void {
        clearTimeout(timer);
        signal.removeEventListener("abort", cancel);
        for (const [event, listener] of Object.entries(listeners)) thread.off(event, listener);
      }
      for (const [event, listener] of Object.entries(listeners)) thread.on(event, listener);
      signal.addEventListener("abort", cancel);
      thread.postMessage(task);
    });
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
