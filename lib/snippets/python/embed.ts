// Sets a Pyodide up to answer a host. This runs in the interpreter's own thread, in Node and in browsers.
import type { PyodideAPI } from "pyodide";
import type { PyBuffer, PyProxy, PySequence } from "pyodide/ffi";
import type { Message } from "./protocol.ts";

const FOLDER = "/opt/snippet-host";
/** For `tempfile`. It is emptied after each run, so no real folder may be mounted within it. */
export const SCRATCH = `${FOLDER}/scratch`;

/** What the thread tells its parent. */
export type Report =
  | { readonly ready: true }
  | { readonly print: string }
  | { readonly reply: Message }
  | { readonly fatal: string };

export interface Package {
  /** The distribution's name. */
  readonly name: string;
  /** What Pyodide is asked to load: a name in its own list of packages, or a wheel's path. */
  readonly source: string;
}

/** `sources` has the text of each module. A memory snapshot holds no files, so they are always written. */
export function importSources(pyodide: PyodideAPI, sources: Readonly<Record<string, string>>): void {
  pyodide.FS.mkdirTree(`${FOLDER}/dalsegno`);
  for (const [name, text] of Object.entries(sources))
    pyodide.FS.writeFile(`${FOLDER}/dalsegno/${name}.py`, text);
  pyodide.runPython(`
import sys
sys.dont_write_bytecode = True
sys.path.append("${FOLDER}")
import dalsegno.embedded
sys.path.pop()
None`);
}

/** The distribution that a package option names: itself, or the first part of a wheel's file name. */
export function packageName(entry: string): string {
  if (!/^[A-Za-z0-9][\w.+!-]*$/.test(entry)) {
    const problem = `${JSON.stringify(entry)} is not the name of a package or of a wheel file`;
    throw new Error(`python.packages: ${problem}. Give the wheels' folder as python.wheels.`);
  }
  return entry.endsWith(".whl") ? entry.split("-")[0]! : entry;
}

export interface Embedding {
  readonly packages: readonly Package[];
  readonly wheels: string;
  readonly print: (text: string) => void;
  readonly interrupt: Int32Array | undefined;
  /** Gives the text of moment-timezone's packed data. */
  readonly readZones: () => string;
  /** Called once the packages are in place. What it gives is `show` in dalsegno/session.py. */
  readonly showFiles?: () => (directory?: string) => string | undefined;
  /** Gives the host a reply, and waits for its next request. */
  readonly exchange?: (text: string) => string;
}

/** Loads the packages, and gives the function that answers requests. It throws only if Python has died. */
export async function embed(
  pyodide: PyodideAPI,
  { packages, wheels, print, interrupt, readZones, showFiles, exchange }: Embedding,
): Promise<(request: Message) => Message> {
  const writer = () => {
    const decoder = new TextDecoder();
    return { write: (bytes: Uint8Array) => (print(decoder.decode(bytes, { stream: true })), bytes.length) };
  };
  pyodide.setStdout(writer());
  pyodide.setStderr(writer());
  pyodide.setStdin({ stdin: () => null });
  const embedded = pyodide.pyimport("dalsegno.embedded") as {
    import_package(name: string): string;
    prepare(readZones: () => string, wait?: (milliseconds: number) => void): void;
    start(
      scratch: string,
      show?: unknown,
      exchange?: unknown,
    ): (text: string, buffers?: readonly Uint8Array[]) => string | PySequence;
  };
  embedded.prepare(
    readZones,
    interrupt && ((milliseconds) => void Atomics.wait(interrupt, 0, 0, milliseconds)),
  );
  if (interrupt) pyodide.setInterruptBuffer(interrupt);
  const problems: string[] = [];
  for (const { source } of packages) {
    const callbacks = { messageCallback: () => {}, errorCallback: (text: string) => problems.push(text) };
    await pyodide.loadPackage(source, callbacks).catch((error: Error) => problems.push(error.message));
  }
  for (const { name } of packages) {
    const problem = embedded.import_package(name);
    if (!problem) continue;
    const advice = `Put its wheel, and those of the packages it needs, in ${wheels} (python.wheels).`;
    const cause = [problem, ...problems.slice(-1)].join("; ");
    throw new Error(`Pyodide could not load the package ${JSON.stringify(name)} (${cause}). ${advice}`);
  }
  pyodide.FS.mkdirTree(SCRATCH);
  const handle = embedded.start(SCRATCH, showFiles?.(), exchange);
  return ({ text, buffers }) => {
    const answer = buffers.length > 0 ? handle(text, buffers) : handle(text);
    if (typeof answer === "string") return { text: answer, buffers: [] };
    const [first, ...rest] = answer.toJs({ depth: 1 }) as [string, ...PyBuffer[]];
    answer.destroy();
    return { text: first, buffers: rest.map(takeBytes) };
  };
}

function takeBytes(proxy: PyProxy): Uint8Array {
  const bytes = proxy.toJs() as Uint8Array;
  proxy.destroy();
  return bytes;
}

/** Why Pyodide cannot go on, in the user's terms. */
export function describeDeath(error: unknown): string {
  const { name, message, status } = error as Error & { status?: number };
  if (status !== undefined) return `Python exited with status ${status}`;
  if (name === "RangeError" && /call stack/.test(message))
    return "Python ran out of stack: the recursion is too deep";
  return `Python crashed: ${message}`;
}

export function transferables({ buffers }: Message): ArrayBuffer[] {
  return buffers.map((bytes) => bytes.buffer as ArrayBuffer);
}
