// Starts interpreters in a browser, in place of ../node/launcher.ts.
import { type Report, transferables } from "../embed.ts";
import { clearSignal, createInterruptWord, signalThrough } from "../interrupt-word.ts";
import type { PythonOptions } from "../options.ts";
import type { Launcher, Message } from "../protocol.ts";
import { RemoteInterpreter } from "../remote-interpreter.ts";
import { SOURCES } from "../sources.ts";

/** The first message to the worker. URLs are absolute, and those of folders end in a slash. */
export interface WorkerSettings {
  readonly home: string;
  readonly wheels: string;
  readonly packages: readonly string[];
  readonly sources: Readonly<Record<string, string>>;
  readonly interrupt?: Int32Array | undefined;
}

export function launcherFor({ executable, packages = [], wheels, pyodideUrl }: PythonOptions): Launcher {
  if (executable !== undefined)
    throw new Error("python.executable needs Node: a browser cannot start CPython");
  if (pyodideUrl === undefined)
    throw new Error(
      "In a browser, python.pyodideUrl must say where the files of the pyodide package are served",
    );
  const folder = (url: string): string => new URL(url.replace(/\/?$/, "/"), location.href).href;
  const sources = Object.fromEntries(Object.entries(SOURCES).map(([name, url]) => [name, url.href]));
  const places = { home: folder(pyodideUrl), wheels: folder(wheels ?? pyodideUrl), packages };
  return { key: JSON.stringify(places), start: () => new PyodideWorker({ ...places, sources }) };
}

class PyodideWorker extends RemoteInterpreter {
  readonly arrow = false;
  readonly #interrupt = createInterruptWord();
  readonly #worker = new Worker(new URL("./pyodide-worker.js", import.meta.url), { type: "module" });

  constructor(settings: WorkerSettings) {
    super();
    this.#worker.addEventListener("message", ({ data }: MessageEvent<Report>) => {
      this.receive(data);
      if ("fatal" in data) this.#worker.terminate();
    });
    this.#worker.addEventListener("error", ({ message }) => {
      this.receive({ fatal: `Pyodide's worker failed: ${message ?? "its script could not be loaded"}` });
    });
    this.#worker.postMessage({ ...settings, interrupt: this.#interrupt });
  }

  /** A page stays open by itself. */
  hold(): void {}

  protected send(request: Message): undefined {
    clearSignal(this.#interrupt);
    this.#worker.postMessage(request, transferables(request));
  }

  protected signal(): void {
    signalThrough(this.#interrupt);
  }

  protected async terminate(): Promise<void> {
    this.#worker.terminate();
  }
}
