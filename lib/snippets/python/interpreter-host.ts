// The snippet host's methods as commands for an interpreter, whichever kind it is.
import type { Data, RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import type { Namespace, NamespaceOptions, Scope, Snippet, Variables } from "../host.ts";
import { SnippetError } from "../host.ts";
import { Opaque } from "../../tables/opaque.ts";
import { ColumnError } from "../../tables/column-error.ts";
import { concatBatches } from "../../tables/concat-batches.ts";
import { tableOf } from "../../tables/table-of.ts";
import { toBatches } from "../../tables/to-batches.ts";
import { decodeCells, encodeBatch } from "./columns.ts";
import { CompiledSnippets } from "./compiled-snippets.ts";
import type { Connection, Request, Writer } from "./connection.ts";
import type { ModuleCall, ModuleResult, PythonHost } from "./module-call.ts";
import { originalOf, withOriginal } from "./originals.ts";
import type * as wire from "./protocol.ts";
import { SentTables } from "./sent-tables.ts";
import { decodeValue, encodeCell, encodeValue } from "./values.ts";
import { typesOf } from "../variable-types.ts";

export class InterpreterHost implements PythonHost {
  readonly #connection: Connection;
  readonly #snippets = new CompiledSnippets();
  readonly #tables = new SentTables();
  readonly #namespaces = new WeakMap<Namespace, number>();
  #lastNamespace = 0;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  compile(snippets: readonly Snippet[]): Awaitable<readonly SnippetError[]> {
    return this.#call(
      () => ["compile", snippets.map((snippet) => this.#snippets.describe(snippet))],
      (results: (wire.Reads | { error: wire.Failure })[]) =>
        results.flatMap((result, i) => {
          if ("error" in result)
            return [new SnippetError(snippets[i]!, result.error.message, result.error.line ?? undefined)];
          this.#snippets.learn(snippets[i]!, result);
          return [];
        }),
    );
  }

  createNamespace(table: Table, outer: Scope, { freshTable = false }: NamespaceOptions = {}): Namespace {
    const id = ++this.#lastNamespace;
    const [snippets, tables, connection] = [this.#snippets, this.#tables, this.#connection];
    const [input, result] = [`input ${id}`, `result ${id}`];
    connection.defer((to) => [
      "create",
      id,
      tables.send(input, table, to),
      this.#encodeScope(outer, to),
      freshTable,
    ]);
    const namespace: Namespace = {
      language: "python",
      initialize: (snippet) => this.#call((to) => ["initialize", id, snippets.id(snippet, to)], nothing),
      assign: (values) => connection.defer((to) => ["assign", id, this.#encodeVariables(values, to)]),
      output: (snippet) => this.#rows(snippet, table, (to) => ["output", id, snippets.id(snippet, to)]),
      advance: (step) =>
        this.#call(
          (to) => [
            "advance",
            id,
            step.update ? snippets.id(step.update, to) : null,
            step.condition ? snippets.id(step.condition, to) : null,
            step.result ? [step.result.name, tables.send(result, step.result.table, to)] : null,
            step.mustBeStorable ?? false,
          ],
          (holds: boolean) => holds,
        ),
      holds: (snippet) =>
        this.#call(
          (to) => ["holds", id, snippets.id(snippet, to)],
          (holds: boolean) => holds,
        ),
      digests: () =>
        this.#call(
          () => ["digests", id],
          (digests: [string, string][]) => new Map(digests),
        ),
      read: (names) =>
        this.#call(
          () => ["read", id, names ?? null],
          (variables: wire.WireVariables, buffers) => this.#decodeVariables(variables, buffers),
        ),
      save: () =>
        this.#call(
          () => ["save", id],
          (saved: string) => saved,
        ),
      restore: (saved) => this.#call(() => ["restore", id, saved], nothing),
      release: () =>
        connection.defer((to) => {
          tables.vacate(input, to);
          tables.vacate(result, to);
          return ["release", id];
        }),
    };
    this.#namespaces.set(namespace, id);
    return namespace;
  }

  filter(where: Snippet, batch: RecordBatch, scope: Scope): Awaitable<ArrayLike<number>> {
    return this.#call(
      (to) => ["filter", this.#snippets.id(where, to), ...this.#encodeInput([where], batch, scope, to)],
      (positions: wire.ReturnedCells, buffers) =>
        "cells" in positions
          ? (positions.cells as number[])
          : (decodeCells(positions, buffers).values as Int32Array),
    );
  }

  map(columns: readonly Snippet[], batch: RecordBatch, scope: Scope): Awaitable<readonly Data[]> {
    return this.#call(
      (to) => {
        const ids = columns.map((snippet) => this.#snippets.id(snippet, to));
        return ["map", ids, ...this.#encodeInput(columns, batch, scope, to)];
      },
      (results: wire.ReturnedCells[], buffers) =>
        results.map((cells, i) => blaming(columns[i]!, () => decodeCells(cells, buffers))),
    );
  }

  script(code: Snippet, tables: ReadonlyMap<string, Table>, scope: Scope): Awaitable<readonly RecordBatch[]> {
    return this.#rows(code, tables.get("table"), (to) => {
      const id = this.#snippets.id(code, to);
      const named = Array.from(tables, ([name, table]): wire.NamedTable => [
        name,
        this.#tables.send(`script ${id} ${name}`, table, to),
      ]);
      return ["script", id, named, this.#encodeScope(scope, to, this.#snippets.reads([code]).names, id)];
    });
  }

  callModule({ snippet, scope, tables = [], ...call }: ModuleCall): Awaitable<ModuleResult> {
    return this.#call(
      (to) => {
        const id = this.#snippets.id(snippet, to);
        const sent = tables.map((table, at) => this.#tables.send(`call ${id} ${at}`, table, to));
        const layers = scope
          ? this.#encodeScope(
              scope.filter((layer) => !("attempt" in layer)),
              to,
            )
          : null;
        return ["call", call.module, call.function, id, layers, sent, call.arguments ?? []];
      },
      ({ rows, changes }: wire.Called, buffers) => ({
        rows: rows ? blaming(snippet, () => this.#tables.receive(rows, buffers)) : [],
        changes: Object.fromEntries(
          changes.map(([name, wired, saved]) => {
            const value = this.#decodeVariables([[name, wired]], buffers)[name];
            return [name, withOriginal(value, saved, Array.isArray(wired) && wired[0] === "float")];
          }),
        ),
      }),
    );
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  #call<T>(write: Writer, read: (value: never, buffers: readonly Uint8Array[]) => T): Awaitable<T> {
    return this.#connection.call(write, ({ value, error }, buffers) => {
      if (error) throw this.#snippets.errorOf(error);
      return read(value as never, buffers);
    });
  }

  #rows(snippet: Snippet, input: Table | undefined, write: Writer): Awaitable<readonly RecordBatch[]> {
    return this.#call(write, (rows: wire.WireRows, buffers) =>
      blaming(snippet, () => this.#tables.receive(rows, buffers, input?.schema)),
    );
  }

  #encodeInput(
    snippets: readonly Snippet[],
    batch: RecordBatch,
    scope: Scope,
    to: Request,
  ): [wire.WireTable, wire.WireScope] {
    const { names, columns } = this.#snippets.reads(snippets);
    const reader = snippets[0] && this.#snippets.id(snippets[0], to);
    return [encodeBatch(batch, to, columns), this.#encodeScope(scope, to, names, reader)];
  }

  /** With `names`, leaves other variables out. With a `reader`, Python keeps the tables for its next call. */
  #encodeScope(scope: Scope, to: Request, names?: readonly string[] | null, reader?: number): wire.WireScope {
    return scope.map((layer, depth) => {
      if ("namespace" in layer) return this.#namespaces.get(layer.namespace)!;
      if ("attempt" in layer) return [["attempt", layer.attempt.number]];
      const place = reader === undefined ? undefined : `variable ${reader} ${depth}`;
      return this.#encodeVariables(layer.values, to, names, place);
    });
  }

  #encodeVariables(
    values: Variables,
    to: Request,
    names?: readonly string[] | null,
    place?: string,
  ): wire.WireVariables {
    const wanted = Object.entries(values).filter(([name]) => !names || names.includes(name));
    return wanted.map(([name, value]) => {
      const original = originalOf(value);
      if (original !== undefined) return [name, ["saved", original]];
      const type = typesOf(values)?.get(name);
      const encodeTable = (table: Table): wire.WireValue =>
        place && table === value
          ? ["known", this.#tables.send(`${place} ${name}`, table, to)]
          : ["table", encodeBatch(concatBatches(toBatches(table)), to)];
      try {
        return [name, type ? encodeCell(value, type) : encodeValue(value, encodeTable)];
      } catch (error) {
        // It is an error only if a snippet uses it.
        return [
          name,
          ["opaque", error instanceof TypeError ? error.message : "a value that Python cannot hold"],
        ];
      }
    });
  }

  #decodeVariables(wired: wire.WireVariables, buffers: readonly Uint8Array[]): Variables {
    const variables = Object.create(null) as Record<string, unknown>;
    const table = (rows: wire.WireRows): Table => tableOf(this.#tables.receive(rows, buffers));
    for (const [name, value] of wired) {
      try {
        variables[name] = decodeValue(value, { float: Number, table });
      } catch (error) {
        if (!(error instanceof ColumnError)) throw error;
        variables[name] = new Opaque("<Python DataFrame>");
      }
    }
    return variables;
  }
}

function nothing(): void {}

/** Values that no column can keep are the snippet's fault. */
function blaming<T>(snippet: Snippet, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    throw error instanceof ColumnError ? new SnippetError(snippet, error.message) : error;
  }
}
