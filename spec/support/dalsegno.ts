// Starts the built command, as a user would. `npm test` builds it first.
import { spawn, type SpawnOptionsWithoutStdio } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

export const bin = join(import.meta.dirname, "../../dist/lib/cli/bin.js");

export function startDalsegno(args: readonly string[], options: SpawnOptionsWithoutStdio = {}) {
  const child = spawn(process.execPath, [bin, ...args], options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const finished = once(child, "close").then(() => ({
    status: child.exitCode,
    signal: child.signalCode,
    ...output,
  }));

  /** Waits until standard error shows this text, and gives all of it so far. */
  async function printed(text: string): Promise<string> {
    while (!output.stderr.includes(text)) {
      const ended = await Promise.race([finished, once(child.stderr, "data").then(() => undefined)]);
      if (ended) throw new Error(`Ended without printing "${text}":\n${ended.stderr}`);
    }
    return output.stderr;
  }

  return { child, finished, printed };
}

/** Runs it to its end: `{ status, signal, stdout, stderr }`. */
export function dalsegno(args: readonly string[], options?: SpawnOptionsWithoutStdio) {
  return startDalsegno(args, options).finished;
}
