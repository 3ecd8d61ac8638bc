// What the operators need from a snippet language. JavaScript and Python each implement it once.
import type { Data, RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../actors/awaitable.ts";

export type Language = "python" | "javascript";

/** A snippet written in TypeScript: a function of its scope. */
export type SnippetFunction = (scope: never) => unknown;

/** One piece of the user's code. Hosts compile it once and may key their caches on the object. */
export interface Snippet {
  readonly operator: string;
  /** The property that holds it, as errors name it: `update`, `where`, `columns.total`. */
  readonly name: string;
  readonly language: Language;
  readonly kind: "statements" | "expression";
  /** Whether it is one of a loop's four snippets, where binding `table` is refused. */
  readonly ofLoop: boolean;
  /** A function is always JavaScript. */
  readonly source: string | SnippetFunction;
}

/**
 * Variables as JavaScript values, in an object without a prototype. Cells are `Value`s, tables are Arrow
 * tables, tuples are arrays, sets are `Set`s, and dicts are objects, or `Map`s when a key is not text.
 */
export type Variables = Readonly<Record<string, unknown>>;

/** Variables laid over one another, outermost first. A host is only handed namespaces of its own. */
export type Scope = readonly Layer[];
export type Layer = { readonly namespace: Namespace } | { readonly values: Variables };

/** The variables of one entry into a loop. They stay in their language until somebody asks for them. */
export interface Namespace {
  readonly language: Language;
  /** Runs `initialization`. */
  initialize(snippet: Snippet): Awaitable<void>;
  /** Sets variables from outside. Takes effect before any later call. */
  assign(values: Variables): void;
  /** Evaluates `output`. */
  output(snippet: Snippet): Awaitable<readonly RecordBatch[]>;
  /** Runs `update`, then says whether `condition` holds. No condition holds always. */
  advance(step: Advance): Awaitable<boolean>;
  /** The loop's own variables: not `table`, `resultAs`, an outer loop's, modules, functions or classes. */
  read(): Awaitable<Variables>;
  /** The same variables as JSON text that keeps every type. Throws, naming it, on one that cannot be kept. */
  save(): Awaitable<string>;
  /** Lays what `save` gave, in this process or another, over the variables. */
  restore(saved: string): Awaitable<void>;
  release(): void;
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
  /** An empty namespace in which `table` and the outer variables can be read. */
  createNamespace(table: Table, outer: Scope): Namespace;
  /** The positions of the rows for which the expression holds. */
  filter(where: Snippet, batch: RecordBatch, scope: Scope): Awaitable<ArrayLike<number>>;
  /** A column for each expression. */
  map(columns: readonly Snippet[], batch: RecordBatch, scope: Scope): Awaitable<readonly Data[]>;
  /** Runs statements over named tables, `table` among them, and gives what they set `output` to. */
  script(code: Snippet, tables: ReadonlyMap<string, Table>, scope: Scope): Awaitable<readonly RecordBatch[]>;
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

  constructor(
    readonly snippet: Snippet,
    /** As its language words it: `ZeroDivisionError: division by zero`. */
    message: string,
    /** From 1, within the snippet. */
    readonly line?: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
