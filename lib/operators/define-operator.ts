// The one way to write an operator, for built-in and custom ones alike.
import type { RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../actors/awaitable.ts";
import type { FileNotes } from "../files/file-ledger.ts";
import type { Scope, Snippet, SnippetHost, Variables } from "../snippets/host.ts";
import type { PropertiesOf, PropertySchemas } from "../validation/schemas.ts";
import type { InputRows } from "../tables/input-batches.ts";

/**
 * What an input property holds.
 * - `one`: an operator id. Its batches arrive at `batch`.
 * - `optional`: the same, or nothing.
 * - `list`: an id or a list of ids. Their batches arrive at `batch`, in the order listed.
 * - `dependee`: an id. It finishes first and arrives whole, in `tables` under the property's name.
 * - `dependees`: optional names to ids, each like a `dependee` under its own name.
 */
export type PortKind = "one" | "optional" | "list" | "dependee" | "dependees";

export type Rows = RecordBatch | Table | object | readonly object[] | null | undefined;

/** What a hook hands on: rows, nothing, or a generator of rows, which is pulled as fast as they are taken. */
export type Emitted = Awaitable<Rows | void> | Iterable<Rows> | AsyncIterable<Rows>;

/** One run of an operator. Inside a loop, that is one iteration. */
export interface OperatorHooks {
  /** Inside a loop, before any batch. What it returns changes the innermost loop's variables. */
  state?(variables: Variables): Awaitable<Variables | void>;
  /**
   * A batch may have no rows, and then tells the columns; an input whose columns are unknown sends none.
   * A later batch's column may be wider than an earlier one's: null, then integer, then float.
   * `port` counts the `one` and `list` inputs from 0, and each is delivered to its end before the next.
   */
  batch?(batch: RecordBatch, port: number): Emitted;
  finish?(): Emitted;
  /** As `state`, but after `finish`. The rows are held back until then, so that all who get them see the change. */
  stateAfter?(variables: Variables): Awaitable<Variables | void>;
  /** The attempt failed or the run was cancelled before `finish` was through: let go of what is held. */
  abort?(): Awaitable<void>;
}

export interface OperatorContext extends FileNotes {
  readonly id: string;
  /** The dependee inputs. An input that has not changed since the last run is the same object. */
  readonly tables: ReadonlyMap<string, Table>;
  /** What relative paths start from. Undefined for the working directory. */
  readonly directory: string | undefined;
  /** Aborts when this attempt fails or times out, and when the workflow's run ends, for whatever reason. */
  readonly signal: AbortSignal;
  /** From 1. Only `retry` gives an operator another. */
  readonly attempt: number;
  /** Whether the operator is inside a loop. */
  readonly inLoop: boolean;
  /** The rows that the run's option `inputs` has under this operator's id. */
  input(): InputRows;
  /** The workflow's, with their defaults. */
  readonly parameters: Variables;
  /** The parameters, and the variables of every loop around the operator. With `names`, others may be left out. */
  variables(names?: readonly string[]): Awaitable<Variables>;
  /** One of the operator's declared snippets, with what it takes to run it. */
  snippet(name: string): Awaitable<{ snippet: Snippet; host: SnippetHost; scope: Scope }>;
  /** Tells the user something that does not stop the run. */
  warn(message: string): void;
}

export interface SnippetDeclaration extends Pick<Snippet, "name" | "kind" | "source"> {}

export interface OperatorDefinition<Schemas extends PropertySchemas = PropertySchemas, Shared = unknown> {
  readonly type: string;
  readonly description?: string;
  /** The input properties. The default is `{ input: "one" }`; a source has `{}`. */
  readonly ports?: Readonly<Record<string, PortKind>>;
  readonly properties?: Schemas;
  /** It gives nothing until it has seen all its input, so links out of it are materialized. */
  readonly blocking?: boolean;
  /** Makes materialized the default mode of a workflow that holds it. */
  readonly requiresMaterializedExecution?: boolean;
  /** Each run adds to the output of the runs before it, instead of replacing it. */
  readonly reusesOutputStorageOnReExecution?: boolean;
  /** It gives one batch for each that it gets, so its `workers` property may spread them over several. */
  readonly takesWorkers?: boolean;
  /** It gives one batch for each, and each row's result alone. So `retry`, `timeout` and `rate` hold for each row. */
  readonly rowByRow?: boolean;
  /** It has no side effect, and gives rows only from `batch`. So it need not see rows that nothing wants of it. */
  readonly pure?: boolean;
  /** For a pure operator: how many rows of input settle its output. A source before it can stop there. */
  rowsWanted?(properties: PropertiesOf<Schemas>): number;
  /** Problems that no single property shows. They refuse the workflow. */
  check?(properties: PropertiesOf<Schemas>): readonly string[];
  /** Problems that take a library to find. A property may still stand for a variable. */
  verify?(properties: PropertiesOf<Schemas>): PromiseLike<readonly string[]>;
  /** The user's code among the properties, compiled before anything runs. */
  snippets?(properties: PropertiesOf<Schemas>): readonly SnippetDeclaration[];
  /** Once in a workflow's run, on each thread, before the first `open`. What it gives goes to every `open`. */
  setUp?(
    properties: PropertiesOf<Schemas>,
    context: Pick<OperatorContext, "id" | "signal">,
  ): Awaitable<Shared>;
  /** The workflow's run has ended, in whatever way. */
  dispose?(shared: Shared): Awaitable<void>;
  /** Starts one run. `properties` is the same object in every run of one operator. */
  open(properties: PropertiesOf<Schemas>, context: OperatorContext, shared: Shared): Awaitable<OperatorHooks>;
}

/** A loop operator is described like any other, but the runtime drives it in its own way. */
export type LoopDefinition = Omit<OperatorDefinition, "open"> & { readonly role: "loopStart" | "loopEnd" };

export type Definition = OperatorDefinition | LoopDefinition;

export function defineOperator<Schemas extends PropertySchemas = PropertySchemas, Shared = unknown>(
  definition: OperatorDefinition<Schemas, Shared>,
): OperatorDefinition<Schemas, Shared> {
  return definition;
}
