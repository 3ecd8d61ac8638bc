// CPython in a child process. dalsegno/child.py is the other end.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import type { Message } from "../protocol.ts";
import { RemoteInterpreter } from "../remote-interpreter.ts";
import { encodePacket, PacketReader } from "./packets.ts";

/** Plain enough for a Python that is too old to say so. */
const BOOTSTRAP = `import sys
if sys.version_info < (3, 10): sys.exit("it is Python %d.%d, and 3.10 or later is needed" % sys.version_info[:2])
sys.path[0:0] = [sys.argv[1]]
from dalsegno.child import main
del sys.path[0]
main(sys.argv[2:])`;
/** How much of what it last wrote to standard error is kept, to explain a failure to start. */
const TAIL = 1000;
/** How long its last words may take to arrive after it has exited. */
const LAST_WORDS_MS = 50;

export class CpythonChild extends RemoteInterpreter {
  readonly arrow = true;
  readonly #child: ChildProcess;
  /** A descriptor of its own, so nothing that a snippet prints can land in it. */
  readonly #channel: Socket;
  readonly #exited: Promise<void>;
  #isReady = false;
  #tail = "";

  constructor(executable: string, packages: readonly string[]) {
    super();
    const folder = fileURLToPath(new URL("..", import.meta.url));
    const child = spawn(executable, ["-B", "-c", BOOTSTRAP, folder, ...packages], {
      stdio: ["pipe", "pipe", "pipe", "pipe"],
      windowsHide: true,
    });
    this.#child = child;
    this.#channel = child.stdio[3] as Socket;
    const name = `Python (${executable})`;
    const packets = new PacketReader((parts) => this.#receivePacket(name, parts));
    this.#channel.on("data", (chunk: Buffer) => packets.push(chunk));
    for (const stream of child.stdio as unknown as Socket[]) {
      // A broken pipe means that it has died, which "exit" reports.
      stream.on("error", () => {}).unref?.();
    }
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        if (!this.#isReady) this.#tail = (this.#tail + text).slice(-TAIL);
        this.receive({ print: text });
      });
    }
    this.#exited = new Promise((resolve) => {
      child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
        const cause = { ENOENT: "there is no such program", EACCES: "it cannot be executed" }[code ?? ""];
        this.receive({ fatal: `${name} could not start: ${cause ?? message}` });
        resolve();
      });
      child.on("exit", (status, signal) => {
        const end = signal ? `was ended by ${signal}` : `exited with status ${status}`;
        const report = (): void => {
          const words = this.#tail.trim().split("\n").at(-1);
          const cause = this.#isReady ? end : `could not start: it ${end}${words ? ` (${words})` : ""}`;
          this.receive({ fatal: `${name} ${cause}` });
          for (const stream of child.stdio) stream?.destroy();
          resolve();
        };
        setTimeout(report, this.#isReady ? 0 : LAST_WORDS_MS);
      });
    });
  }

  hold(open: boolean): void {
    if (open) this.#child.ref();
    else this.#child.unref();
  }

  protected send({ text, buffers }: Message): undefined {
    this.#channel.write(encodePacket([Buffer.from(text), ...buffers]));
  }

  protected signal(): void {
    if (process.platform !== "win32") this.#child.kill("SIGUSR1");
  }

  protected terminate(): Promise<void> {
    this.#child.kill("SIGKILL");
    return this.#exited;
  }

  #receivePacket(name: string, [kind, body, ...buffers]: readonly Buffer[]): void {
    const text = body!.toString();
    switch (kind!.toString()) {
      case "reply":
        return this.receive({ reply: { text, buffers } });
      case "print":
        return this.receive({ print: text });
      case "ready":
        this.#isReady = true;
        return this.receive({ ready: true });
      default:
        return this.receive({ fatal: `${name} ${text}` });
    }
  }
}
