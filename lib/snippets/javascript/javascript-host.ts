// JavaScript snippets run on the host's own thread, and so cost no copy and no message.
import type { Data, RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable, inTurn } from "../../../actors/awaitable.ts";
import {
  type Attempt,
  attemptOf,
  type Namespace,
  type Scope,
  type Snippet,
  SnippetError,
  type SnippetHost,
  type Variables,
} from "../host.ts";
import { copiedType } from "../copied-type.ts";
import { copyVariables } from "../copy-variables.ts";
import { columnOf } from "../../tables/column-of.ts";
import { toBatches } from "../../tables/to-batches.ts";
import type { OnRead } from "./checked-row.ts";
import { runBlaming, type Compiled, compileFunction } from "./compiled.ts";
import { CopiedCells } from "./copied-cells.ts";
import { eachRow } from "./each-row.ts";
import { flattenScope, lendName } from "./flatten-scope.ts";
import { JavaScriptNamespace, type Surroundings } from "./javascript-namespace.ts";
import { attemptWithoutCalls, contextOf } from "./snippet-context.ts";

/** Loaded with the first snippet that is text, since it brings a parser. */
let compiler: Promise<typeof import("./compile-text.ts")> | undefined;

export class JavaScriptHost implements SnippetHost {
  readonly #compiled = new Map<Snippet, Compiled>();
  readonly #lifetime = new AbortController();
  readonly #ownAttempt = attemptWithoutCalls(this.#lifetime.signal);
  /** The names that `setup` bound. */
  readonly #setup = Object.create(null) as object;
  /** By signal, which outlasts an attempt that succeeds: a new prototype in each iteration would be slow. */
  readonly #bases = new WeakMap<AbortSignal, { readonly number: number; readonly base: object }>();
  readonly #surroundings: Surroundings = {
    compiled: (snippet) => this.#get(snippet),
    attemptOf: (scope) => this.#attemptOf(scope),
    baseFor: (attempt) => this.#baseFor(attempt),
  };

  /** Relative imports start from `directory`. */
  constructor(readonly directory?: string) {}

  async compile(snippets: readonly Snippet[]): Promise<SnippetError[]> {
    const refused: SnippetError[] = [];
    for (const snippet of snippets) {
      const { source } = snippet;
      try {
        const compiled =
          typeof source === "function"
            ? compileFunction(source)
            : (await (compiler ??= import("./compile-text.ts"))).compileText(snippet, source, this.directory);
        this.#compiled.set(snippet, compiled);
      } catch (error) {
        if (!(error instanceof SnippetError)) throw error;
        refused.push(error);
      }
    }
    return refused;
  }

  async setUp(setup: Snippet, parameters: Variables): Promise<void> {
    const namespace = new JavaScriptNamespace(undefined, [{ values: parameters }], this.#surroundings);
    await namespace.initialize(setup);
    const { visible } = namespace;
    for (const name of Object.keys(visible)) lendName(this.#setup, name, () => visible[name]);
  }

  createNamespace(table: Table, outer: Scope): Namespace {
    return new JavaScriptNamespace(table, outer, this.#surroundings);
  }

  filter(where: Snippet, batch: RecordBatch, scope: Scope): Awaitable<ArrayLike<number>> {
    const compiled = this.#get(where);
    return andThen(
      runBlaming(where, compiled, () => this.#eachRow(where, compiled, batch, scope)),
      truePositions,
    );
  }

  map(columns: readonly Snippet[], batch: RecordBatch, scope: Scope): Awaitable<readonly Data[]> {
    return inTurn(columns, (snippet) => {
      const compiled = this.#get(snippet);
      // A float column stays one, although JavaScript cannot tell 2.0 from 2.
      const name = snippet.name.slice("columns.".length);
      const replaced = batch.schema.fields.find((field) => field.name === name);
      const copied = compiled.source && CopiedCells.of(batch);
      return runBlaming(snippet, compiled, () =>
        andThen(this.#eachRow(snippet, compiled, batch, scope, copied?.onRead), (values) =>
          (copied?.columnOf ?? columnOf)(values, copiedType(compiled.copies, batch) ?? replaced?.type, name),
        ),
      );
    });
  }

  script(code: Snippet, tables: ReadonlyMap<string, Table>, scope: Scope): Awaitable<readonly RecordBatch[]> {
    const compiled = this.#get(code);
    const variables = Object.assign(this.#variablesFor(code, scope), Object.fromEntries(tables));
    return runBlaming(code, compiled, () =>
      andThen(compiled.runScript(variables, contextOf(this.#attemptOf(scope))), (output) => {
        if (output !== undefined) return toBatches(output, tables.get("table")?.schema);
        const verb = compiled.url ? `set "output" to` : "return";
        throw new TypeError(`the code must ${verb} a table, rows, or null for no rows`);
      }),
    );
  }

  /** A snippet that is at work cannot be stopped, but no other is called after it. */
  close(): void {
    this.#lifetime.abort();
  }

  #eachRow(
    snippet: Snippet,
    compiled: Compiled,
    batch: RecordBatch,
    scope: Scope,
    onRead?: OnRead,
  ): Awaitable<unknown[]> {
    const throwIfOver = (): void => this.#throwIfOver(scope);
    throwIfOver();
    return eachRow(
      compiled,
      batch,
      this.#variablesFor(snippet, scope),
      this.#attemptOf(scope),
      throwIfOver,
      onRead,
    );
  }

  #variablesFor({ copied = [] }: Snippet, scope: Scope): Record<string, unknown> {
    const variables = flattenScope(scope, this.#baseFor(this.#attemptOf(scope)));
    for (const name of copied) variables[name] = copyVariables({ value: variables[name] })["value"];
    return variables;
  }

  #attemptOf(scope: Scope): Attempt {
    return attemptOf(scope) ?? this.#ownAttempt;
  }

  #baseFor(attempt: Attempt): object {
    const known = this.#bases.get(attempt.signal);
    if (known?.number === attempt.number) return known.base;
    const base = Object.create(this.#setup) as object;
    this.#bases.set(attempt.signal, { number: attempt.number, base });
    for (const [name, value] of Object.entries({ attempt: attempt.number, signal: attempt.signal }))
      if (!(name in this.#setup)) Object.defineProperty(base, name, { value, writable: true });
    return base;
  }

  #throwIfOver(scope?: Scope): void {
    if (this.#lifetime.signal.aborted) throw new Error("the run is over");
    if (scope) attemptOf(scope)?.signal.throwIfAborted();
  }

  #get(snippet: Snippet): Compiled {
    this.#throwIfOver();
    const compiled = this.#compiled.get(snippet);
    if (!compiled) throw new Error(`the snippet ${JSON.stringify(snippet.name)} was never compiled`);
    return compiled;
  }
}

function truePositions(values: readonly unknown[]): Int32Array {
  const kept = new Int32Array(values.length);
  let count = 0;
  // Without a branch, which the processor would often guess wrong.
  for (let index = 0; index < values.length; index++) {
    kept[count] = index;
    count += Number(Boolean(values[index]));
  }
  return kept.subarray(0, count);
}
