// A chain of operators. Each method leaves the flow as it is and gives a longer one, so a flow can branch.
import type { Table } from "apache-arrow";
import type { Awaitable } from "../../actors/awaitable.ts";
import type { TypeName } from "../tables/casting/type-names.ts";
import type { ReadOptions, WriteOptions } from "../files/file-properties.ts";
import type { OperatorDefinition } from "../operators/define-operator.ts";
import type { PropertySchemas } from "../validation/schemas.ts";
import type { LoopResult, RunResult } from "../run/run-result.ts";
import type { Row } from "../tables/value.ts";
import { type CustomArguments, customNode } from "./custom-node.ts";
import { eachOperator } from "./each-operator.ts";
import { type Input, type RowOf, node, nodeOf, nodesOf, type types, type VariablesOf } from "./input.ts";
import type {
  Each,
  EachOptions,
  Failed,
  Handed,
  LoopEndOptions,
  LoopSettings,
  Named,
  Own,
  SetBy,
  Skipping,
  WithTable,
} from "./loop-options.ts";
import type { OperatorOptions, RowOptions, SqlOptions } from "./operator-options.ts";
import type * as T from "./row-types.ts";
import { Runnable } from "./runnable.ts";
import type { SnippetContext } from "./snippet-context.ts";
import { declareParameters, makeLoop, makeNode, refuse, type FlowNode } from "./flow-node.ts";
import { type BuildOptions, type Built, toWorkflow } from "./to-workflow.ts";
import type { TypedTable } from "./typed-table.ts";
import type {
  Answered,
  Declaration,
  Declared,
  GivenAnswer,
  OrVariable,
  QuestionColumns,
  WithVariables,
} from "./value-types.ts";

export interface FlowResult<R, Loops = unknown> extends RunResult {
  /** The flow's rows, as plain objects. */
  readonly rows: R[];
  /** The same rows. */
  readonly table: Table;
  readonly loops: Loops & RunResult["loops"];
}

/**
 * @typeParam R Its rows.
 * @typeParam V Its parameters, and the variables of the loops that it is in.
 * @typeParam Loops The results of the loops before it that were given an id.
 */
export class Flow<R = Row, V = unknown, Loops = unknown> extends Runnable<FlowResult<R, Loops>, V, R> {
  readonly [node]: FlowNode;
  /** Only for the compiler. */
  declare readonly [types]?: { readonly row: R; readonly variables: V };

  constructor(last: FlowNode) {
    super();
    this[node] = last;
  }

  /** Declares values that the caller gives, and that later snippets and paths read as variables. */
  parameters<const Parameters extends Record<string, Declaration>>(
    parameters: Parameters,
  ): Flow<R, T.Merge<Declared<Parameters>, V>, Loops> {
    return new Flow(declareParameters(this[node], parameters));
  }

  /** The rows for which the snippet holds. */
  filter(where: T.Snippet<V, { row: R }, unknown>, options?: RowOptions): Flow<R, V, Loops> {
    return this.#then({ type: "filter", where }, options);
  }

  /** Adds or replaces columns. Each snippet sees the input row. */
  map<Columns extends Record<string, T.Snippet<V, { row: R }, unknown>>>(
    columns: Columns,
    options?: RowOptions,
  ): Flow<T.Mapped<R, Columns>, V, Loops> {
    return this.#then({ type: "map", columns }, options);
  }

  /** Runs code over the whole table. Each of `tables` is a side input, under its name. */
  script<Given extends T.Rows = Row, Tables extends Record<string, Input> = {}>(
    code: T.Snippet<
      V & VariablesOf<Tables[keyof Tables]>,
      WithTable<R> & { [Name in keyof Tables]: TypedTable<RowOf<Tables[Name]>> },
      Given
    >,
    { tables, ...options }: OperatorOptions & { readonly tables?: Tables } = {},
  ): Flow<T.RowIn<Given>, V & VariablesOf<Tables[keyof Tables]>, Loops> {
    return this.#then({ type: "script", code }, options, tables && { tables: nodesOf(tables, `"tables"`) });
  }

  /** A query on DuckDB, in which these rows are the table `input`, and `$name` is a variable. */
  sql<Given = Row>(query: string, { tables, ...options }: SqlOptions = {}): Flow<Given, V, Loops> {
    return this.#then({ type: "sql", query }, options, tables && { tables: nodesOf(tables, `"tables"`) });
  }

  /** Keeps these columns: a list, or new name to old. With `drop`, keeps all but those listed. */
  select<const S extends T.Selection<R>, const Drop extends boolean = false>(
    columns: S,
    options?: OperatorOptions & { readonly drop?: Drop },
  ): Flow<Drop extends true ? T.Dropped<R, S> : T.Selected<R, S>, V, Loops> {
    return this.#then({ type: "select", columns }, options);
  }

  /** Converts columns to other types. */
  cast<Cast = Row>(
    columns: { readonly [Name in T.Column<R>]?: TypeName },
    options?: OperatorOptions & { readonly dates?: "dmy" | "mdy" },
  ): Flow<Cast, V, Loops> {
    return this.#then({ type: "cast", columns }, options);
  }

  /** A column for each value inside structs and lists, with all columns sorted by name. */
  flatten<Flat = Row>(
    options?: OperatorOptions & { readonly nested?: "spread" | "drop" },
  ): Flow<Flat, V, Loops> {
    return this.#then({ type: "flatten" }, options);
  }

  /** Runs a Python class of the kind that Apache Texera calls a UDF. */
  udf<Given = Row>(
    code: string,
    options?: OperatorOptions & {
      readonly columns?: readonly (readonly [
        name: string,
        type: Exclude<TypeName, "integer" | "decimal" | "date" | "json">,
      ])[];
      readonly arguments?: Readonly<Record<string, OrVariable<string | number | boolean>>>;
      readonly keepColumns?: boolean;
    },
  ): Flow<Given, V, Loops> {
    return this.#then({ type: "udf", code }, options);
  }

  /** A row for each group, in first-seen order. */
  aggregate<By extends T.Column<R> = never, const Columns extends Record<string, T.Call<R>> = {}>(
    options: OperatorOptions & { readonly by?: By | readonly By[]; readonly columns?: Columns },
  ): Flow<T.Aggregated<R, By, Columns>, V, Loops> {
    return this.#then({ type: "aggregate" }, options);
  }

  /** Stable, with nulls last. */
  sort(by: T.Order<R> | readonly T.Order<R>[], options?: OperatorOptions): Flow<R, V, Loops> {
    return this.#then({ type: "sort", by }, options);
  }

  limit(
    count: OrVariable<number> | null,
    options?: OperatorOptions & { readonly offset?: OrVariable<number> },
  ): Flow<R, V, Loops> {
    return this.#then({ type: "limit", count }, options);
  }

  distinct(options?: OperatorOptions): Flow<R, V, Loops> {
    return this.#then({ type: "distinct" }, options);
  }

  /** These rows, then those of the others. */
  union<Other extends Input<NoInfer<R>>>(
    others: Other | readonly Other[],
    options?: OperatorOptions,
  ): Flow<R, V & VariablesOf<Other>, Loops> {
    const more = ([others].flat() as Input[]).map((other) => nodeOf(other, "each input of a union"));
    return this.#then({ type: "union" }, options, { input: [this[node], ...more] });
  }

  /** In the order of these rows, then of the right ones. */
  join<
    Right,
    W,
    const Keys extends T.On<R, Right> = never,
    How extends T.How = "inner",
    Suffix extends string = "_right",
  >(
    right: Input<Right, W>,
    options: OperatorOptions & {
      readonly on?: Keys;
      readonly how?: How;
      readonly nullsMatch?: boolean;
      readonly suffix?: Suffix;
    },
  ): Flow<T.Joined<R, Right, Keys, How, Suffix>, V & W, Loops> {
    const links = { left: this[node], right: nodeOf(right, "the right side of a join") };
    return new Flow(makeNode({ type: "join" }, links, options));
  }

  /** A file's rows in place of these: the way to read in a loop, where `{name}` in the path is that variable. */
  read<Read = Row>(
    path: OrVariable<string>,
    options?: OperatorOptions & WithVariables<ReadOptions>,
  ): Flow<Read, V, Loops> {
    return this.#then({ type: "read", path }, options);
  }

  /** The files that match, in place of these rows: the way to list them in a loop. */
  files(pattern: OrVariable<string>, options?: OperatorOptions): Flow<T.FileRow, V, Loops> {
    return this.#then({ type: "files", pattern }, options);
  }

  /** Writes the rows to a file, and passes them on. In a loop, `{name}` in the path is that variable. */
  write(
    path: OrVariable<string>,
    options?: OperatorOptions & WithVariables<WriteOptions>,
  ): Flow<R, V, Loops> {
    return this.#then({ type: "write", path }, options);
  }

  /** Asks a question about the rows, waits for the answer, and adds it to each of them as these columns. */
  ask<const Columns extends QuestionColumns>(
    columns: Columns,
    options?: Omit<OperatorOptions, "language"> & {
      /** The answer after `timeout`. */
      readonly otherwise?: NoInfer<GivenAnswer<Columns>>;
    },
  ): Flow<T.Merge<R, Answered<Columns>>, V, Loops> {
    return this.#then({ type: "ask", columns }, options);
  }

  /** Passes the rows to the first port of an operator from `defineOperator`. */
  pipe<Schemas extends PropertySchemas>(
    operator: OperatorDefinition<Schemas>,
    ...[properties, options]: CustomArguments<Schemas>
  ): Flow<Row, V, Loops> {
    return new Flow(customNode(operator, this[node], properties, options));
  }

  /**
   * Runs `body` once per iteration, and gives the rows of all iterations.
   * Write the keys in the order in which they run: each one's types are inferred from those before it.
   */
  loop<
    Out,
    const E extends Each<R> | undefined = undefined,
    Initial extends object = never,
    InitialText extends string = never,
    Given extends T.Rows = never,
    GivenText extends string = never,
    ResultAs extends string = never,
    Counter extends string = never,
    Id extends string = never,
    OnError extends "fail" | "skip" = "fail",
  >(
    options: LoopSettings & {
      /** The Loop Start's id, which is the loop's key in the result's `loops`. */
      readonly id?: Id;
      /** With `skip`, an iteration whose body fails gives no rows, and the loop goes on. */
      readonly onError?: OnError;
      /** Chunks, single rows, windows, groups, or the whole input several times. Sets `i`, and for groups `key`. */
      readonly each?: E;
      /** Once per entry into the loop. What it returns are the loop's variables. */
      readonly initialization?:
        InitialText | T.SnippetFunction<T.Merge<V, SetBy<R, E>>, WithTable<R>, Initial>;
      /** What the body gets this iteration. By default, row `i`. */
      readonly output?:
        GivenText | T.SnippetFunction<T.Merge<V, Own<R, E, InitialText, Initial>>, WithTable<R>, Given>;
      /** Called once, now, to lay out the operators between the loop's two ends. */
      readonly body: (
        rows: Flow<Handed<R, GivenText, Given>, T.Merge<V, Own<R, E, InitialText, Initial>>>,
      ) => Input<Out>;
      /** A name for this iteration's rows, in `update` and `condition`. */
      readonly resultAs?: ResultAs;
      /** A new column for the iteration's number. */
      readonly iterationColumn?: Counter;
    } & LoopEndOptions<
        T.Merge<V, Own<R, E, InitialText, Initial>>,
        WithTable<R> & Named<ResultAs, TypedTable<Out>>,
        Own<R, E, InitialText, Initial>
      >,
  ): Flow<
    T.Merge<Out, Named<Counter, number>>,
    V,
    Loops & Named<Id, Omit<LoopResult, "variables"> & { readonly variables: Own<R, E, InitialText, Initial> }>
  > &
    Skipping<OnError, Flow<Failed<Handed<R, GivenText, Given>>, V, Loops>> {
    const { id, each, concurrency, initialization, output, language, body, endId, ...rest } = options;
    if (typeof body !== "function") refuse(`a loop needs a "body": a function from a flow to a flow`);
    const start = { id, each, concurrency, initialization, output, language };
    const end = { id: endId, ...rest, language };
    const fill = (first: FlowNode): FlowNode => nodeOf(body(new Flow(first)), `what a loop's "body" returns`);
    const last = makeLoop(this[node], start, fill, end);
    const failures = (more?: OperatorOptions): Flow =>
      new Flow(makeNode({ type: "failures" }, { input: last }, more));
    return Object.assign(new Flow(last), { failures }) as never;
  }

  /** A loop over single rows. The function is called once for each, and gives the columns to add or replace. */
  each<
    Added extends object | null | void,
    Id extends string = never,
    Counter extends string = never,
    OnError extends "fail" | "skip" = "fail",
  >(
    columns: (row: R, context: SnippetContext) => Awaitable<Added>,
    options: EachOptions<Id, Counter, OnError> = {},
  ): Flow<T.Merge<T.WithAdded<R, Added>, Named<Counter, number>>, V, Loops & Named<Id, LoopResult>> &
    Skipping<OnError, Flow<Failed<R>, V, Loops>> {
    if (typeof columns !== "function") refuse("each() takes a function from a row to the columns to add");
    const { retry, timeout, rate, ...loop } = options;
    const body = (one: Input): Flow =>
      new Flow(makeNode({ type: eachOperator, columns, retry, timeout, rate }, { input: one[node] }));
    return this.loop({ ...loop, each: { rows: 1 }, body }) as never;
  }

  /** Tells the compiler what the rows are, where it cannot know. It adds no operator and checks nothing. */
  typed<Typed>(): Flow<Typed, V, Loops> {
    return new Flow(this[node]);
  }

  protected assemble(options: BuildOptions): Built {
    return toWorkflow([this[node]], new Map(), options);
  }

  protected readers({ outputs }: RunResult, { idOf }: Built): Record<string, () => unknown> {
    const table = (): Table => outputs[idOf(this[node])]!;
    return { table, rows: () => table().toArray() };
  }

  #then<Next, W>(
    entry: FlowNode["entry"],
    options?: OperatorOptions,
    links?: FlowNode["links"],
  ): Flow<Next, W, Loops> {
    return new Flow(makeNode(entry, { input: this[node], ...links }, options));
  }
}
