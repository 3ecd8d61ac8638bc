import { MessageChannel, type MessagePort, type Worker } from "node:worker_threads";
import { type Report, transferables } from "../embed.ts";
import { clearSignal, createInterruptWord, signalThrough } from "../interrupt-word.ts";
import type { Message } from "../protocol.ts";
import { RemoteInterpreter } from "../remote-interpreter.ts";
import { Mailbox } from "./mailbox.ts";
import { startWorker } from "../../start-worker.ts";

export interface ThreadSettings {
  readonly packages: readonly string[];
  readonly wheels: string | undefined;
  readonly cache: string | undefined;
  readonly folder: string;
  /** The local time zone, which a snapshot keeps. */
  readonly zone: string;
}

export interface ThreadData extends ThreadSettings {
  readonly mailbox: SharedArrayBuffer;
  readonly interrupt: Int32Array | undefined;
  readonly requests: MessagePort;
}

/** Enough for Python to reach its own recursion limit first. */
const STACK_MB = 32;

/** Pyodide in a worker thread. Terminating the thread stops any snippet, which an interrupt does not. */
export class PyodideThread extends RemoteInterpreter {
  readonly arrow = false;
  readonly #mailbox = new Mailbox();
  readonly #interrupt = createInterruptWord();
  readonly #worker: Worker;
  readonly #post: (request: Message) => void;

  constructor(settings: ThreadSettings) {
    super();
    const { port1, port2 } = new MessageChannel();
    this.#post = (request) => port1.postMessage(request, transferables(request));
    this.#worker = startPyodide({
      ...settings,
      mailbox: this.#mailbox.memory,
      interrupt: this.#interrupt,
      requests: port2,
    });
    this.#worker.on("message", (report: Report) => {
      if ("print" in report) this.#mailbox.afterPrint();
      this.receive(report);
    });
    this.#worker.on("error", (error) => this.receive({ fatal: `Pyodide failed: ${error.message}` }));
    this.#worker.on("exit", (status) => this.receive({ fatal: `Python exited with status ${status}` }));
  }

  hold(open: boolean): void {
    if (open) this.#worker.ref();
    else this.#worker.unref();
  }

  protected send(request: Message): Message | undefined {
    clearSignal(this.#interrupt);
    return this.#mailbox.ask(request, this.#post);
  }

  protected signal(): void {
    signalThrough(this.#interrupt);
  }

  protected async terminate(): Promise<void> {
    await this.#worker.terminate();
  }
}

function startPyodide(workerData: ThreadData): Worker {
  return startWorker(new URL("./pyodide-worker.js", import.meta.url), {
    workerData,
    transferList: [workerData.requests],
    resourceLimits: { stackSizeMb: STACK_MB },
  });
}
