// A command runs in a thread of its own. Node hears signals only on the main thread, between tasks, so
// a JavaScript snippet that never returns would otherwise make Ctrl-C do nothing.
import { Worker } from "node:worker_threads";
import type { Arguments, Command } from "./command.ts";
import { exitStatus } from "./exit-status.ts";
import { mayImport } from "./may-import.ts";
import { eraseLine, isTerminal, terminal } from "./terminal.ts";

export interface Assignment {
  readonly command: string;
  readonly args: Arguments;
}

/** Milliseconds for the thread to show that it heard, and then to be gone once it is terminated. */
const patience = { toAnswer: 500, toEnd: 1000 };

/** Executes a command, and gives its exit status. */
export function supervise(command: Command, args: Arguments): Promise<number> {
  const workerData: Assignment = { command: command.name, args };
  // The bundle starts sooner, but has copies of the library and of Arrow, and what imports those must get the same.
  const program = mayImport(args.operand) ? "command-thread.js" : "bundled/command-thread.js";
  // It writes to the descriptors itself, so its streams need not be piped to ours.
  const thread = new Worker(new URL(program, import.meta.url), { workerData, stdout: true, stderr: true });
  let interruptedAt: number | undefined;
  let timer: NodeJS.Timeout | undefined;

  function terminate(signal: NodeJS.Signals): void {
    void thread.terminate();
    // A thread inside a system call cannot be terminated, and holds up even process.exit().
    setTimeout(() => process.removeAllListeners(signal).kill(process.pid, signal), patience.toEnd).unref();
  }

  function interrupt(signal: NodeJS.Signals): void {
    // npm passes on a Ctrl-C that the terminal has sent already, which is not a second one.
    if (interruptedAt !== undefined) {
      if (performance.now() - interruptedAt > patience.toAnswer) terminate(signal);
      return;
    }
    interruptedAt = performance.now();
    thread.postMessage("cancel");
    timer = setTimeout(terminate, patience.toAnswer, signal).unref();
  }

  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  // A thread that answers is cancelling, and may finish cleaning up.
  thread.on("message", () => clearTimeout(timer));

  return new Promise((resolve, reject) => {
    thread.on("error", reject);
    thread.on("exit", (status) => {
      const interrupted = interruptedAt !== undefined;
      if (interrupted) terminal.err(`${isTerminal(2) ? eraseLine : ""}dalsegno: interrupted\n`);
      resolve(interrupted ? exitStatus.interrupted : status);
    });
  });
}
