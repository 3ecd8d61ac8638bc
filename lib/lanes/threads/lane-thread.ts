// A worker thread on loan to one run. Between runs it waits, warm, without holding the process open.
import type { Worker } from "node:worker_threads";
import { shareTurns } from "../../operators/sql/turns.ts";
import { startWorker } from "../../snippets/start-worker.ts";
import { ownContext } from "../../run/steering/own-context.ts";
import { type CallMessage, Calls } from "../channel/calls.ts";
import type { Idle, OfThread, OfThreadsRun } from "./thread-messages.ts";

/** A thread that has not tidied up by then is stuck in a snippet. */
const GRACE_MS = 600;

interface Thread {
  readonly worker: Worker;
  /** How many messages it has been sent. */
  sent: number;
}

const warm = new Set<Thread>();

export class LaneThread {
  readonly calls: Calls<OfThread>;
  readonly #thread: Thread;
  readonly #listeners: {
    message(message: CallMessage | Idle): void;
    error(error: unknown): void;
    exit(code: number): void;
  };
  #isGone = false;

  /** `onLoss` hears of a death that no call was there to report. */
  constructor(run: OfThreadsRun, onLoss: (reason: string) => void) {
    const [thread = newThread()] = warm;
    const { worker } = (this.#thread = thread);
    warm.delete(thread);
    this.calls = new Calls((message) => {
      if (this.#isGone) return;
      worker.postMessage(message);
      worker.ref();
      thread.sent += 1;
    }, run);
    // A warm thread's messages would arrive in the context of the run that started it.
    const inContext = ownContext();
    const die = (reason: string): void => {
      if (!this.calls.break(new Error(reason)) && !this.#isGone) inContext(() => onLoss(reason));
      this.#isGone = true;
    };
    this.#listeners = {
      message: (message) => {
        if (!("received" in message)) inContext(() => this.calls.receive(message));
        // A promise that can never settle holds the process open no more than it does on the caller's thread.
        else if (message.received === thread.sent) worker.unref();
      },
      error: (error) => die(`nothing caught an error on a thread: ${String(error)}`),
      exit: (code) => die(`a snippet ended its thread, as process.exit(${code}) does`),
    };
    for (const [event, listener] of Object.entries(this.#listeners)) worker.on(event, listener);
  }

  async giveBack(): Promise<void> {
    const { worker } = this.#thread;
    const timer = setTimeout(() => this.calls.break(new Error("the thread is stuck")), GRACE_MS);
    const ended = this.calls.call("end");
    // Whatever was sent after that would reach the thread's next run.
    this.#isGone = true;
    const [ending] = await Promise.allSettled([ended]);
    clearTimeout(timer);
    this.calls.break(new Error("the run is over"));
    for (const [event, listener] of Object.entries(this.#listeners)) worker.off(event, listener);
    worker.unref();
    if (ending.status === "fulfilled") warm.add(this.#thread);
    else await worker.terminate();
  }
}

function newThread(): Thread {
  shareTurns();
  // A module may read the program's arguments, as it does the environment.
  const worker = startWorker(new URL("./serve-lanes.js", import.meta.url), { argv: process.argv.slice(2) });
  const thread = { worker, sent: 0 };
  const forget = (): void => void warm.delete(thread);
  worker.on("error", forget).on("exit", forget);
  return thread;
}
