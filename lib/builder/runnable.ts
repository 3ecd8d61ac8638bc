// What a flow and a set of outputs have in common: they can be built into a workflow, and run.
import { type Execution, start } from "../execution/execution.ts";
import type { Streamed } from "../run/loops/loop-streams.ts";
import type { RunOptions } from "../run/options.ts";
import type { RunResult } from "../run/run-result.ts";
import type { Row } from "../tables/value.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { BuildOptions, Built } from "./to-workflow.ts";
import type { TypedTable } from "./typed-table.ts";
import type { GivenParameters } from "./value-types.ts";

type Options<V> = Omit<RunOptions, "parameters"> &
  BuildOptions & { readonly parameters?: GivenParameters<V> | undefined };

type StreamOptions = Parameters<Execution["stream"]>[1];

type Started<Result extends RunResult, R> = Omit<Execution, "result" | "stream"> & {
  readonly result: Promise<Result>;
  /** Each iteration's rows. Without the id of a Loop End, those of the loop that the flow ends with. */
  readonly stream: Execution["stream"] &
    ((options?: StreamOptions) => AsyncIterable<Omit<Streamed, "table"> & { readonly table: TypedTable<R> }>);
};

/** V are its parameters, and R its rows. */
export abstract class Runnable<Result extends RunResult, V = unknown, R = Row> {
  protected abstract assemble(options: BuildOptions): Built;

  /** What the result has beyond a workflow's. Each is read when first asked for. */
  protected abstract readers(result: RunResult, built: Built): Record<string, () => unknown>;

  /** The plain workflow, for `check`, `plan`, `simulate` or the command line. */
  build(options: BuildOptions = {}): Workflow {
    return this.assemble(options).workflow;
  }

  start(options: Options<V> = {}): Started<Result, R> {
    const { language, setup, ...runOptions } = options;
    const built = this.assemble({ language, setup });
    const execution = start(built.workflow, runOptions);
    const result = execution.result.then(
      (done) => defineLazily(done, this.readers(done, built), false) as Result,
    );
    // Whoever only watches `events$` has been told of a failure.
    result.catch(() => {});
    const stream = (first?: string | StreamOptions, second?: StreamOptions): unknown =>
      typeof first === "string"
        ? execution.stream(first, second)
        : execution.stream(lastLoopOf(built.workflow), first);
    // By their descriptors, so that `status` is still read from the run.
    const own = Object.defineProperties({}, Object.getOwnPropertyDescriptors(execution));
    return Object.assign(own, { result, stream }) as Started<Result, R>;
  }

  async run(options: Options<V> = {}): Promise<Result> {
    return this.start(options).result;
  }
}

function lastLoopOf({ operators, outputs: [id = "", ...others] = [] }: Workflow): string {
  if (others.length === 0 && operators[id]?.type === "loopEnd") return id;
  throw new Error("stream() needs the id of a Loop End, unless the flow ends with a loop");
}

export function defineLazily<T>(object: T, readers: Record<string, () => unknown>, enumerable: boolean): T {
  for (const [name, read] of Object.entries(readers)) {
    let value: unknown;
    Object.defineProperty(object, name, { get: () => (value ??= read()), enumerable });
  }
  return object;
}
