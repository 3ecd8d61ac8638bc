// A loop as the builder takes it: both ends and the body, in the order in which they run.
import type { Variables } from "../snippets/host.ts";
import type { Row } from "../tables/value.ts";
import type { OperatorOptions } from "./operator-options.ts";
import type { Column, Merge, Plain, RowIn, Snippet } from "./row-types.ts";
import type { TypedTable } from "./typed-table.ts";
import type { OrVariable } from "./value-types.ts";

export type Each<R> =
  | { readonly rows: OrVariable<number> }
  | { readonly row: string }
  | { readonly window: OrVariable<number>; readonly step?: OrVariable<number> }
  | { readonly group: readonly Column<R>[] }
  | { readonly times: OrVariable<number> };

/** The variables that `each` sets. */
export type SetBy<R, E> = E extends { readonly group: readonly (infer K extends keyof R)[] }
  ? { i: number; key: Plain<Pick<R, K>> }
  : E extends { readonly row: infer Name extends string }
    ? Merge<{ i: number }, Record<Name, R>>
    : E extends object
      ? { i: number }
      : unknown;

/** What text declares is not known. Without `initialization` and `each`, the default declares `i`. */
type Declared<Text, Returned, E> = [Returned] extends [never]
  ? [Text] extends [never]
    ? E extends object
      ? unknown
      : { i: number }
    : Variables
  : Returned;

/** A loop's own variables. */
export type Own<R, E, Text, Returned> = Merge<Declared<Text, Returned, E>, SetBy<R, E>>;

/** The rows that the body gets: the input's, unless `output` says otherwise. */
export type Handed<R, Text, Returned> = [Returned] extends [never]
  ? [Text] extends [never]
    ? R
    : Row
  : RowIn<Returned>;

export type Named<Name extends string, T> = [Name] extends [never] ? unknown : Record<Name, T>;

export type WithTable<R> = { table: TypedTable<R> };

/** The columns that `failures` adds. */
export type Failed<R> = Merge<
  R,
  { failed_iteration: number; failed_operator: string; failed_message: string }
>;

export interface LoopEndOptions<V, Tables, Own> {
  /** Once per iteration, after the body. What it returns is merged into the variables. */
  readonly update?: Snippet<V, Tables, Partial<NoInfer<Own>> | void>;
  /** After `update`: go again while it is true. */
  readonly condition?: Snippet<V, Tables, unknown>;
}

/** What `each` takes: a loop's options, and those that hold for each row. */
export interface EachOptions<Id, Counter, OnError>
  extends Omit<LoopSettings, "language">, Pick<OperatorOptions, "retry" | "timeout" | "rate"> {
  /** The loop's id. */
  readonly id?: Id;
  /** With `skip`, a row that fails is left out, and the loop goes on. */
  readonly onError?: OnError;
  /** A new column for the row's number. */
  readonly iterationColumn?: Counter;
}

export type Skipping<OnError, Failures> = "skip" extends OnError
  ? {
      /** The rows that each skipped iteration was given, with its number, the operator that failed and why. */
      failures(options?: Pick<OperatorOptions, "id">): Failures;
    }
  : unknown;

export interface LoopSettings extends Pick<OperatorOptions, "language"> {
  /** How many iterations of an `each` loop run at once. */
  readonly concurrency?: number;
  /** Every iteration's rows, which is the default, the last one's, or none. */
  readonly collect?: "all" | "last" | "none";
  /** `merge` fills new and missing columns with nulls. */
  readonly schema?: "strict" | "merge";
  /** The most iterations of one entry. `null` for no cap. */
  readonly maxIterations?: OrVariable<number | null>;
  /** Whether asking for one more fails the run, which is the default, or ends the loop with a warning. */
  readonly onMaxIterations?: "fail" | "stop";
  /** How many iterations of one entry may be skipped. The next one fails the run. */
  readonly maxFailures?: OrVariable<number>;
  /** The Loop End's id. By default the loop's id, followed by "End". */
  readonly endId?: string;
}
