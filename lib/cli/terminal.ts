// All that the command writes. Writes are synchronous, so nothing is cut off at exit or piles up behind
// a slow reader, and what a snippet prints appears even while the snippet keeps its thread busy.
import { fstatSync, writeSync } from "node:fs";
import { printable } from "./format/printable.ts";

const pause = new Int32Array(new SharedArrayBuffer(4));
const closed = new Set<number>();

function write(descriptor: 1 | 2, data: string | Uint8Array): void {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  for (let written = 0; written < bytes.length && !closed.has(descriptor);) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN") Atomics.wait(pause, 0, 0, 1);
      // A reader such as `head` has seen enough; and a failing standard error has nowhere to be reported.
      else if (code === "EPIPE" || code === "ECONNRESET" || descriptor === 2) closed.add(descriptor);
      else throw new Error(`Cannot write to standard output: ${message}`, { cause: error });
    }
  }
}

/** It brings all of `node:net` with it, which a command that writes to a pipe or a file never needs. */
const tty = (): typeof import("node:tty") => process.getBuiltinModule("node:tty");

export const isTerminal = (descriptor: 1 | 2): boolean =>
  (process.platform === "win32" || fstatSync(descriptor).isCharacterDevice()) && tty().isatty(descriptor);

export const eraseLine = "\r\u001b[K";
const newline = 10;

let statusShown = false;
let atLineStart = true;

function hideStatus(): void {
  if (statusShown) write(2, eraseLine);
  statusShown = false;
}

export const terminal = {
  /** Results, and nothing else. Says whether anybody is still reading. */
  out(text: string): boolean {
    hideStatus();
    write(1, text);
    return !closed.has(1);
  },

  err(data: string | Uint8Array): void {
    if (data.length === 0) return;
    hideStatus();
    write(2, data);
    atLineStart = typeof data === "string" ? data.endsWith("\n") : data.at(-1) === newline;
  },

  warn(message: string): void {
    terminal.err(`dalsegno: warning: ${printable(message)}\n`);
  },

  /** Shows one line that the next write replaces. It waits while a snippet's line is unfinished. */
  showStatus(line: string): void {
    if (!atLineStart) return;
    // With wrapping off, a line wider than the window is cut, and can still be erased.
    write(2, `${eraseLine}\u001b[?7l${line}\u001b[?7h`);
    statusShown = true;
  },

  hideStatus,

  /** How many characters fit on a line of results. */
  width: (): number => (isTerminal(1) && new (tty().WriteStream)(1).columns) || Infinity,
};
