import * as v from "valibot";
import type { InspectionEvent, Observer } from "xstate";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { Mode } from "../workflow/plan/levels.ts";
import { isRecord } from "../validation/is-record.ts";
import type { PythonOptions } from "../snippets/python/options.ts";
import type { JobKeeper } from "../steps/journal.ts";
import type { Store } from "./storage/store.ts";
import type { Problem } from "../validation/workflow-error.ts";
import { optionProblems } from "../validation/option-problems.ts";
import type { InputRows } from "../tables/input-batches.ts";
import type { Answer, Question } from "./questions/question.ts";

export interface RunOptions {
  /** A value for each parameter that the workflow declares. */
  readonly parameters?: Readonly<Record<string, unknown>> | undefined;
  /** The rows of each `input` operator, by its id. */
  readonly inputs?: Readonly<Record<string, InputRows>> | undefined;
  /** Answers the questions of `ask` operators. */
  readonly onAsk?: ((question: Question) => Answer | PromiseLike<Answer>) | undefined;
  /** By token or id: the answers that an earlier run was waiting for. */
  readonly answers?: Readonly<Record<string, Answer>> | undefined;
  /** By default pipelined, unless an operator requires materialized execution, as loops do. */
  readonly mode?: Mode | undefined;
  /** Cancels the run. */
  readonly signal?: AbortSignal | undefined;
  readonly python?: PythonOptions | undefined;
  /** Makes the run durable. By default documents live in memory. */
  readonly store?: Store | undefined;
  /** Compared with a store's in place of the digest of the user's source, and of functions' text. */
  readonly version?: string | undefined;
  /** Keeps the job's finished calls and answers. */
  readonly journal?: JobKeeper | undefined;
  /** The name under which the journal keeps this work. */
  readonly job?: string | undefined;
  /** The most that the job's calls may cost, over all its runs. */
  readonly budget?: number | undefined;
  /** How many threads run the iterations of loops that have `concurrency`. By default, the caller's own. */
  readonly threads?: number | undefined;
  /** The URL of the module whose default export is the workflow. Threads take functions and custom operators from it. */
  readonly module?: URL | string | undefined;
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

/** By its shape, since it may come from another realm or a polyfill. */
export function isSignal(signal: unknown): signal is AbortSignal {
  return isRecord(signal) && typeof signal["addEventListener"] === "function";
}

const WHOLE = "must be a whole number, 1 or more";

const entries = {
  parameters: v.unknown(),
  inputs: v.unknown(),
  onAsk: v.function("must be a function"),
  answers: v.custom(isRecord, "must be an object from token or id to answer"),
  mode: v.picklist(["pipelined", "materialized"], `must be "pipelined" or "materialized"`),
  signal: v.custom(
    (signal) => !signal || isSignal(signal),
    "must be an AbortSignal, such as controller.signal",
  ),
  python: v.custom(isRecord, `must be an object, such as { executable: "python3" }`),
  store: v.object(
    { open: v.function() },
    "must be a store, such as icebergStore(folder) from dalsegno/iceberg",
  ),
  version: v.pipe(v.string("must be text"), v.nonEmpty("must not be empty")),
  journal: v.object(
    { begin: v.function() },
    "must be a journal, such as openJournal(file) from dalsegno/journal",
  ),
  job: v.pipe(v.string("must be a name, as text"), v.nonEmpty("must not be empty")),
  budget: v.pipe(v.number("must be a number"), v.minValue(0, "must be 0 or more")),
  threads: v.pipe(v.number(WHOLE), v.integer(WHOLE), v.minValue(1, WHOLE)),
  module: v.custom(
    (url) => String(url).startsWith("file:") && URL.canParse(String(url)),
    `must be a file's URL, such as new URL("./flow.ts", import.meta.url)`,
  ),
  operators: v.unknown(),
  directory: v.string("must be a path, as text"),
  print: v.function("must be a function"),
  paused: v.unknown(),
  inspect: v.unknown(),
} satisfies Record<keyof RunOptions, v.GenericSchema>;

const entriesOfPython = {
  executable: v.unknown(),
  packages: v.nullable(v.array(v.unknown(), "must be a list of names")),
  wheels: v.unknown(),
  pickle: v.boolean("must be true or false"),
  pyodideUrl: v.unknown(),
} satisfies Record<keyof PythonOptions, v.GenericSchema>;

export function runOptionProblems(options: RunOptions): Problem[] {
  const python = isRecord(options.python) ? options.python : {};
  return [
    ...optionProblems("options", entries, options),
    ...optionProblems(`options: "python"`, entriesOfPython, python),
    ...jobProblems(options).map((message) => ({ message: `options: ${message}` })),
  ];
}

function jobProblems({ journal, job, budget, store }: RunOptions): string[] {
  if (journal) return job === undefined ? [`"journal" needs "job", the name to keep this work under`] : [];
  if (job !== undefined) return [`"job" needs "journal" (--journal), which keeps it`];
  return budget !== undefined && store
    ? [`"budget" with a store needs "journal" (--journal) too, or a resume would spend it again`]
    : [];
}
