import { resolve } from "node:path";
import { UsageError } from "../command.ts";
import type { OptionFlag } from "./option-flag.ts";

export const python: OptionFlag = {
  name: "python",
  value: "PATH",
  help: "Run Python snippets in this CPython, with real pandas",
  apply(options, [path = ""], { flags }) {
    const forPyodide = [pyodidePackage, wheels].find(({ name }) => flags.has(name));
    if (forPyodide) throw new UsageError(`--${forPyodide.name} is for Pyodide, which --python replaces`);
    // A bare name is looked up on PATH, as a shell would.
    return { ...options, python: { executable: /[\\/]/.test(path) ? resolve(path) : path } };
  },
};

export const pyodidePackage: OptionFlag = {
  name: "package",
  value: "NAME",
  repeatable: true,
  help: "Load this package into Pyodide; may be repeated",
  apply: (options, packages) => ({ ...options, python: { ...options.python, packages } }),
};

export const wheels: OptionFlag = {
  name: "wheels",
  value: "DIR",
  help: "Take those packages from the wheels in this folder",
  apply(options, [folder = ""], { flags }) {
    if (!flags.has(pyodidePackage.name)) throw new UsageError("--wheels needs a --package NAME to load");
    return { ...options, python: { ...options.python, wheels: resolve(folder) } };
  },
};

export const pickle: OptionFlag = {
  name: "pickle",
  help: "Pickle Python objects that are not plain data, and unpickle those that were kept",
  apply: (options) => ({ ...options, python: { ...options.python, pickle: true } }),
};
