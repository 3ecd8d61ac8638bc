// The snippet host's methods as commands for an interpreter, whichever kind it is.
import type { Data, RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import { copiedType } from "../copied-type.ts";
import {
  attemptOf,
  type Namespace,
  type NamespaceOptions,
  type Scope,
  type Snippet,
  SnippetError,
  type Variables,
} from "../host.ts";
import { decodeCells, encodeBatch } from "./columns.ts";
import type { Writer } from "./connection.ts";
import type { ModuleCall, ModuleResult, PythonHost } from "./module-call.ts";
import { withOriginal } from "./originals.ts";
import type * as wire from "./protocol.ts";
import { PythonNamespace } from "./python-namespace.ts";
import { blaming, type Session } from "./session.ts";

export class InterpreterHost implements PythonHost {
  readonly #session: Session;
  readonly #hasSecrets: () => boolean;
  #lastNamespace = 0;

  constructor(session: Session, hasSecrets: () => boolean = () => false) {
    this.#session = session;
    this.#hasSecrets = hasSecrets;
  }

  compile(snippets: readonly Snippet[]): Awaitable<readonly SnippetError[]> {
    const compiled = this.#session.snippets;
    return this.#session.call(
      () => ["compile", snippets.map((snippet) => compiled.describe(snippet))],
      (results: (wire.Reads | { error: wire.Failure })[]) =>
        results.flatMap((result, i) => {
          if ("error" in result)
            return [new SnippetError(snippets[i]!, result.error.message, result.error.line ?? undefined)];
          compiled.learn(snippets[i]!, result);
          return [];
        }),
    );
  }

  setUp(setup: Snippet, parameters: Variables): Awaitable<void> {
    const { snippets, variables, standby } = this.#session;
    const write: Writer = (to) => ["set_up", snippets.id(setup, to), [variables.encode(parameters, to)]];
    standby.setUp = write;
    return this.#session.call(write, () => {});
  }

  async moduleDigests(): Promise<Record<string, string>> {
    this.#session.ahead.overlook();
    return this.#session.call(
      () => ["modules"],
      (digests: Record<string, string>) => digests,
    );
  }

  createNamespace(table: Table, outer: Scope, options: NamespaceOptions = {}): Namespace {
    return new PythonNamespace(++this.#lastNamespace, this.#session, table, outer, options);
  }

  filter(where: Snippet, batch: RecordBatch, scope: Scope): Awaitable<ArrayLike<number>> {
    return this.#eachRow("filter", [where], batch, scope, ([positions], buffers) =>
      "cells" in positions!
        ? (positions.cells as number[])
        : (decodeCells(positions!, buffers).values as Int32Array),
    );
  }

  map(columns: readonly Snippet[], batch: RecordBatch, scope: Scope): Awaitable<readonly Data[]> {
    return this.#eachRow("map", columns, batch, scope, (results, buffers) =>
      columns.map((snippet, i) => {
        const like = copiedType(this.#session.snippets.reads([snippet]).copies, batch);
        return blaming(snippet, () => decodeCells(results[i]!, buffers, like));
      }),
    );
  }

  script(code: Snippet, tables: ReadonlyMap<string, Table>, scope: Scope): Awaitable<readonly RecordBatch[]> {
    const session = this.#session;
    return session.call(
      (to) => {
        const id = session.snippets.id(code, to);
        const named = Array.from(tables, ([name, table]): wire.NamedTable => [
          name,
          session.tables.send(`script ${id} ${name}`, table, to),
        ]);
        const { names } = session.snippets.reads([code]);
        return ["script", id, named, session.variables.encodeScope(scope, to, names, id)];
      },
      (rows: wire.WireRows, buffers) => session.rowsOf(code, rows, buffers, tables.get("table")),
      attemptOf(scope),
    );
  }

  callModule({ snippet, scope, tables = [], attempt, ...call }: ModuleCall): Awaitable<ModuleResult> {
    const session = this.#session;
    return session.call(
      (to) => {
        const id = session.snippets.id(snippet, to);
        const sent = tables.map((table, at) => session.tables.send(`call ${id} ${at}`, table, to));
        const layers =
          scope &&
          session.variables.encodeScope(
            scope.filter((layer) => !("attempt" in layer)),
            to,
          );
        return ["call", call.module, call.function, id, layers ?? null, sent, call.arguments ?? []];
      },
      ({ rows, changes }: wire.Called, buffers) => ({
        rows: rows ? session.rowsOf(snippet, rows, buffers) : [],
        changes: Object.fromEntries(
          changes.map(([name, wired, saved]) => {
            const value = session.variables.decode([[name, wired]], buffers)[name];
            return [name, withOriginal(value, saved, Array.isArray(wired) && wired[0] === "float")];
          }),
        ),
      }),
      attempt ?? attemptOf(scope ?? []),
    );
  }

  seededOutside(body: readonly Snippet[]): readonly string[] {
    return Object.entries(this.#session.news.seeders ?? {})
      .filter(([, seeder]) => !body.some(({ operator }) => operator === seeder))
      .map(([name]) => name);
  }

  digestGenerators(names: readonly string[], body: readonly Snippet[]): Awaitable<string> {
    const session = this.#session;
    session.ahead.overlook();
    return session.call(
      (to) => ["digest_generators", names, body.map((snippet) => session.snippets.id(snippet, to))],
      String,
    );
  }

  saveGenerators(): Awaitable<string> {
    this.#session.ahead.overlook();
    return this.#session.call(() => ["save_generators"], String);
  }

  restoreGenerators(saved: string): Awaitable<void> {
    return this.#session.call(
      () => ["restore_generators", saved],
      () => {},
    );
  }

  close(): Promise<void> {
    return this.#session.connection.close(this.#hasSecrets());
  }

  #eachRow<T>(
    kind: wire.RowWork,
    snippets: readonly Snippet[],
    batch: RecordBatch,
    scope: Scope,
    read: (columns: readonly wire.ReturnedCells[], buffers: readonly Uint8Array[]) => T,
  ): Awaitable<T> {
    const session = this.#session;
    const early = session.ahead.takeColumns(kind, snippets, batch, scope);
    if (early) return read(early, session.ahead.buffers);
    return session.call(
      (to) => {
        const ids = snippets.map((snippet) => session.snippets.id(snippet, to));
        const { names, columns } = session.snippets.reads(snippets);
        const cells = encodeBatch(batch, to, columns);
        return ["each_row", kind, ids, cells, session.variables.encodeScope(scope, to, names, ids[0])];
      },
      read,
      attemptOf(scope),
    );
  }
}
