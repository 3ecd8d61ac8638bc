// What the operators need from a snippet language. JavaScript and Python each implement it once.
import type { Data, RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../actors/awaitable.ts";
import { blank } from "../validation/blank.ts";
import type { Caller } from "./caller.ts";

export type Language = "python" | "javascript";

/** A snippet written in TypeScript: a function of its scope and its context. */
export type SnippetFunction = (scope: never, context: never) => unknown;

/** One piece of the user's code. Hosts compile it once and may key their caches on the object. */
export interface Snippet {
  /** Empty for `setup`. */
  readonly operator: string;
  /** The property that holds it, as errors name it: `update`, `where`, `columns.total`. */
  readonly name: string;
  readonly language: Language;
  readonly kind: "statements" | "expression";
  /** Whether it is one of a loop's four snippets, where binding `table` is refused. */
  readonly ofLoop: boolean;
  /** A function is always JavaScript. */
  readonly source: string | SnippetFunction;
  /** The variables that `each` sets to a row. Every call gets its own copy, so that a failed attempt leaves no mark. */
  readonly copied?: readonly string[];
  /** The module of our Python package that runs it, and whose `check` may refuse it. */
  readonly module?: string | undefined;
}

/**
 * Variables as JavaScript values, in an object without a prototype. Cells are `Value`s, tables are Arrow
 * tables, tuples are arrays, sets are `Set`s, and dicts are objects, or `Map`s when a key is not text.
 */
export type Variables = Readonly<Record<string, unknown>>;

/** Variables laid over one another, outermost first. A host is only handed namespaces of its own. */
export type Scope = readonly Layer[];
export type Layer =
  { readonly namespace: Namespace } | { readonly values: Variables } | { readonly attempt: Attempt };

/** What snippets read as `attempt` and `signal`, unless a variable has that name. It is the outermost layer. */
export interface Attempt {
  /** From 1. A loop's own snippets are never retried. */
  readonly number: number;
  /** Once it aborts, a call stops as soon as it can, and fails with its reason. */
  readonly signal: AbortSignal;
  /** Called while the attempt waits for its turn at an interpreter. What it gives is called when that comes. */
  suspendTimeout?(): () => void;
  /** Awaited when that turn has come, before the call is sent. */
  readonly beforeTurn?: (() => Awaitable<void>) | undefined;
  /** Whether the run can go on after this attempt has failed. */
  readonly abandonable?: boolean;
  /** What it gives makes an error a fatal one of this operator and iteration, whoever throws it later. */
  blame?(): (error: unknown) => Error;
  /** For the row at this position in the batch, or with none for a snippet that is about no one row. Asked anew for each call. */
  caller(row?: number): Caller;
}

export function attemptOf([outermost]: Scope): Attempt | undefined {
  return outermost && "attempt" in outermost ? outermost.attempt : undefined;
}

/** The variables of one entry into a loop. They stay in their language until somebody asks for them. */
export interface Namespace {
  readonly language: Language;
  /** Runs `initialization`. With `mustBeStorable`, then throws on a variable that `save` would refuse. */
  initialize(snippet: Snippet, mustBeStorable?: boolean): Awaitable<void>;
  /** Sets variables from outside. Takes effect before any later call. */
  assign(values: Variables): void;
  /** As `assign`, but keeps the types that `read` does not tell apart, such as a float's from an integer's. */
  edit(values: Variables): void;
  /** Evaluates `output`. */
  output(snippet: Snippet): Awaitable<readonly RecordBatch[]>;
  /** Runs `update`, then says whether `condition` holds. No condition holds always. */
  advance(step: Advance): Awaitable<boolean>;
  /** Evaluates an expression on the variables, and binds nothing. */
  holds(snippet: Snippet): Awaitable<boolean>;
  /**
   * The loop's own variables: not `table`, `resultAs`, an outer loop's, modules, functions or classes.
   * With `names`, the others may be left out.
   */
  read(names?: readonly string[]): Awaitable<Variables>;
  /** For each variable that can be changed in place, a text that changes with it. Costs about as much as `save`. */
  digests(): Awaitable<ReadonlyMap<string, string>>;
  /** All that has become of it since `initialization`, as JSON. Throws, naming it, on a variable that cannot be kept. */
  save(): Awaitable<string>;
  /** Lays what `save` gave, in this process or another, over what `initialization` made. Outer loops come first. */
  restore(saved: string): Awaitable<void>;
  /** Its loop is over: from now on it is only read and saved. */
  end?(): void;
  release(): void;
}

export interface NamespaceOptions {
  /** A change made to `table` in place lasts only for that call. */
  readonly freshTable?: boolean | undefined;
}

export interface Advance {
  readonly update: Snippet | undefined;
  readonly condition: Snippet | undefined;
  /** Bound for these two snippets only. */
  readonly result: { readonly name: string; readonly table: Table } | undefined;
  /** Afterwards, throws on a variable that `save` would refuse. Of a large one, only a part is looked at. */
  readonly mustBeStorable?: boolean;
}

/** One language, for one run. A snippet's own failure is thrown as a `SnippetError`. */
export interface SnippetHost {
  /** Compiles without running. Gives every snippet that is refused. */
  compile(snippets: readonly Snippet[]): Awaitable<readonly SnippetError[]>;
  /**
   * Runs `setup`, which was compiled, before any other snippet, and so in each interpreter that the host takes later.
   * It reads the parameters. Its names lie under them in every scope, and are never saved or read.
   */
  setUp?(setup: Snippet, parameters: Variables): Awaitable<void>;
  /** An empty namespace in which `table` and the outer variables can be read. */
  createNamespace(table: Table, outer: Scope, options?: NamespaceOptions): Namespace;
  /** The positions of the rows for which the expression holds. */
  filter(where: Snippet, batch: RecordBatch, scope: Scope): Awaitable<ArrayLike<number>>;
  /** A column for each expression. */
  map(columns: readonly Snippet[], batch: RecordBatch, scope: Scope): Awaitable<readonly Data[]>;
  /** Runs statements over named tables, `table` among them, and gives what they set `output` to. */
  script(code: Snippet, tables: ReadonlyMap<string, Table>, scope: Scope): Awaitable<readonly RecordBatch[]>;
  /** The user's own modules that snippets import, now or later: each file's SHA-256. */
  moduleDigests?(): Promise<Record<string, string>>;
  /** The language's global random generators that snippets other than these may seed. */
  seededOutside?(body: readonly Snippet[]): readonly string[];
  /** A text that changes with each draw from them, until `body` seeds them itself. */
  digestGenerators?(names: readonly string[], body: readonly Snippet[]): Awaitable<string>;
  /** The state of those generators, which belong to no loop. */
  saveGenerators?(): Awaitable<string>;
  restoreGenerators?(saved: string): Awaitable<void>;
  /** Stops whatever is still running, and forgets the run. */
  close(): Awaitable<void>;
}

export interface HostOptions {
  /** Takes what snippets print. */
  readonly print: (text: string) => void;
}

/** The user's own error, and where in the snippet it arose. */
export class SnippetError extends Error {
  override readonly name = "SnippetError";
  /** From `filter` and `map`: the row's position in the batch. */
  readonly row: number | undefined;
  /** What the user's error says about another attempt. The wait is in milliseconds. */
  readonly retryable: boolean | undefined;
  readonly retryAfter: number | undefined;

  constructor(
    readonly snippet: Snippet,
    /** As its language words it: `ZeroDivisionError: division by zero`. */
    message: string,
    /** From 1, within the snippet. */
    readonly line?: number,
    options: ErrorOptions & Partial<Pick<SnippetError, "row" | "retryable" | "retryAfter">> = {},
  ) {
    super(blank(message), options);
    this.row = options.row;
    this.retryable = options.retryable;
    this.retryAfter = options.retryAfter;
  }
}
