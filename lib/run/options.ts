import type { InspectionEvent, Observer } from "xstate";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { Mode } from "../workflow/plan/levels.ts";
import { isRecord } from "../validation/is-record.ts";
import type { PythonOptions } from "../snippets/python/options.ts";
import type { Store } from "./storage/store.ts";
import { refuseUnknownKeys } from "../workflow/read-operator.ts";
import type { Problem } from "../validation/workflow-error.ts";

export interface RunOptions {
  /** By default pipelined, unless an operator requires materialized execution, as loops do. */
  readonly mode?: Mode | undefined;
  /** Cancels the run. */
  readonly signal?: AbortSignal | undefined;
  readonly python?: PythonOptions | undefined;
  /** Makes the run durable. By default documents live in memory. */
  readonly store?: Store | undefined;
  /** How many threads run the iterations of loops that have `concurrency`. By default, the caller's own. */
  readonly threads?: number | undefined;
  /** Custom operators, which the workflow can then name by their type. */
  readonly operators?: readonly OperatorDefinition[] | undefined;
  /** What relative paths start from. By default, the working directory. */
  readonly directory?: string | undefined;
  /** Takes what Python snippets print. By default it goes to standard error. */
  readonly print?: ((text: string) => void) | undefined;
  /** Waits for `resume` or `step` before anything runs. */
  readonly paused?: boolean | undefined;
  /** An XState inspection observer, which sees every actor, event and state. */
  readonly inspect?: Observer<InspectionEvent> | ((event: InspectionEvent) => void) | undefined;
}

const known = Object.keys({
  mode: 0,
  signal: 0,
  python: 0,
  store: 0,
  threads: 0,
  operators: 0,
  directory: 0,
  print: 0,
  paused: 0,
  inspect: 0,
} satisfies Record<keyof RunOptions, 0>);

const knownOfPython = Object.keys({
  executable: 0,
  packages: 0,
  wheels: 0,
  pyodideUrl: 0,
} satisfies Record<keyof PythonOptions, 0>);

/** By its shape, since it may come from another realm or a polyfill. */
export function isSignal(signal: unknown): signal is AbortSignal {
  return isRecord(signal) && typeof signal["addEventListener"] === "function";
}

export function optionProblems(options: RunOptions): Problem[] {
  const problems: Problem[] = [];
  const complain = (message: string): undefined => void problems.push({ message: `options: ${message}` });
  const { mode = "pipelined", threads = 1, store, python, signal, print, directory } = options;
  refuseUnknownKeys(options, known, complain);
  if (!["pipelined", "materialized"].includes(mode)) complain(`"mode" must be "pipelined" or "materialized"`);
  if (!Number.isInteger(threads) || threads < 1) complain(`"threads" must be a whole number, 1 or more`);
  if (store !== undefined && typeof store?.open !== "function") {
    complain(`"store" must be a store, such as icebergStore(folder) from dalsegno/iceberg`);
  }
  if (isRecord(python)) {
    refuseUnknownKeys(python, knownOfPython, (message) => complain(`"python": ${message}`));
    if (!Array.isArray(python["packages"] ?? [])) complain(`"python": "packages" must be a list of names`);
  } else if (python !== undefined) complain(`"python" must be an object, such as { executable: "python3" }`);
  if (signal && !isSignal(signal)) complain(`"signal" must be an AbortSignal, such as controller.signal`);
  if (print !== undefined && typeof print !== "function") complain(`"print" must be a function`);
  if (directory !== undefined && typeof directory !== "string")
    complain(`"directory" must be a path, as text`);
  return problems;
}
