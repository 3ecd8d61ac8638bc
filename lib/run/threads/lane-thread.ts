// A worker thread on loan to one run. Between runs it waits, warm, without holding the process open.
import type { Worker } from "node:worker_threads";
import { startWorker } from "../../snippets/start-worker.ts";
import type { FromThread, ToThread } from "./thread-messages.ts";

/** A thread that has not tidied up by then is stuck in a snippet. */
const GRACE_MS = 600;

const idle = new Set<Worker>();

export class LaneThread {
  readonly #worker: Worker;
  readonly #listeners: { message(message: FromThread): void; error(error: Error): void; exit(): void };
  #over: (() => void) | undefined;
  #dead = false;

  constructor(receive: (message: FromThread, from: LaneThread) => void, onDeath: (reason: string) => void) {
    const [warm] = idle;
    const worker = warm ?? newWorker();
    idle.delete(worker);
    worker.ref();
    this.#worker = worker;
    const die = (reason: string): void => {
      if (!this.#dead) onDeath(reason);
      this.#dead = true;
      this.#over?.();
    };
    this.#listeners = {
      message: (message) => (message.type === "ended" ? this.#over?.() : receive(message, this)),
      error: (error) => die(`a thread failed: ${error.message}`),
      exit: () => die("a thread exited in the middle of the run"),
    };
    for (const [event, listener] of Object.entries(this.#listeners)) worker.on(event, listener);
  }

  send(message: ToThread): void {
    this.#worker.postMessage(message);
  }

  async giveBack(): Promise<void> {
    const worker = this.#worker;
    this.send({ type: "end" });
    const tidy = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(() => resolve(false), this.#dead ? 0 : GRACE_MS);
      this.#over = () => {
        clearTimeout(timer);
        resolve(!this.#dead);
      };
    });
    for (const [event, listener] of Object.entries(this.#listeners)) worker.off(event, listener);
    if (tidy) {
      worker.unref();
      idle.add(worker);
    } else await worker.terminate();
  }
}

function newWorker(): Worker {
  const worker = startWorker(new URL("./serve-lanes.js", import.meta.url));
  const forget = (): void => void idle.delete(worker);
  return worker.on("error", forget).on("exit", forget);
}
