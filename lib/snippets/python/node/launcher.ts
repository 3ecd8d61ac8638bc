// Starts interpreters under Node. In a browser, ../browser/launcher.ts takes this module's place.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { cacheFolder } from "../../../files/cache-folder.ts";
import type { PythonOptions } from "../options.ts";
import type { Launcher } from "../protocol.ts";
import { CpythonChild } from "./cpython-child.ts";
import { PyodideThread } from "./pyodide-thread.ts";

export function launcherFor({ executable, packages = [], wheels }: PythonOptions): Launcher {
  if (executable !== undefined) {
    if (wheels !== undefined)
      throw new Error("python.wheels is for Pyodide. With python.executable, install the packages there.");
    // A child keeps the folder and the environment that it was started with.
    const key = JSON.stringify([executable, packages, process.cwd(), process.env]);
    return { key, start: () => new CpythonChild(executable, packages) };
  }
  const settings = {
    packages,
    wheels: wheels === undefined ? undefined : resolve(wheels),
    cache: cacheFolder(),
    folder: process.cwd(),
    zone: localZone(),
  };
  if (settings.wheels && !statSync(settings.wheels, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`python.wheels: there is no folder ${settings.wheels}`);
  return { key: JSON.stringify(settings), start: () => new PyodideThread(settings) };
}

/** What Pyodide reads once: this year's offsets in winter and in summer. Asking `Intl` would take longer. */
function localZone(): string {
  const year = new Date().getFullYear();
  return [0, 6].map((month) => new Date(year, month, 1).getTimezoneOffset()).join();
}
