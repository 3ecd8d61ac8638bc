// What a flow and a set of outputs have in common: they can be built into a workflow, and run.
import { type Execution, start } from "../execution.ts";
import type { RunOptions } from "../options.ts";
import type { RunResult } from "../run-result.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import type { BuildOptions, Built } from "./to-workflow.ts";
import type { GivenParameters } from "./value-types.ts";

type Options<V> = Omit<RunOptions, "parameters"> &
  BuildOptions & { readonly parameters?: GivenParameters<V> | undefined };

/** V are its parameters. */
export abstract class Runnable<Result extends RunResult, V = unknown> {
  protected abstract assemble(options: BuildOptions): Built;

  /** What the result has beyond a workflow's. Each is read when first asked for. */
  protected abstract readers(result: RunResult, built: Built): Record<string, () => unknown>;

  /** The plain workflow, for `check`, `plan`, `simulate` or the command line. */
  build(options: BuildOptions = {}): Workflow {
    return this.assemble(options).workflow;
  }

  start(options: Options<V> = {}): Omit<Execution, "result"> & { readonly result: Promise<Result> } {
    const { language, ...runOptions } = options;
    const built = this.assemble({ language });
    const execution = start(built.workflow, runOptions);
    const result = execution.result.then(
      (done) => defineLazily(done, this.readers(done, built), false) as Result,
    );
    // Whoever only watches `events$` has been told of a failure.
    result.catch(() => {});
    // By their descriptors, so that what changes as the run goes on is still read from the run.
    return Object.assign(
      Object.defineProperties({}, Object.getOwnPropertyDescriptors(execution)) as Execution,
      { result },
    );
  }

  async run(options: Options<V> = {}): Promise<Result> {
    return this.start(options).result;
  }
}

export function defineLazily<T>(object: T, readers: Record<string, () => unknown>, enumerable: boolean): T {
  for (const [name, read] of Object.entries(readers)) {
    let value: unknown;
    Object.defineProperty(object, name, { get: () => (value ??= read()), enumerable });
  }
  return object;
}
