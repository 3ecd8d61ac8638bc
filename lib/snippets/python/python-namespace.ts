import type { RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import { limits } from "../../validation/limits.ts";
import {
  type Advance,
  type Attempt,
  attemptOf,
  type NamespaceOptions,
  type Scope,
  type Snippet,
  type Variables,
} from "../host.ts";
import type { Early } from "./look-ahead.ts";
import type { Command, WireRows, WireVariables } from "./protocol.ts";
import type { Session } from "./session.ts";
import type { Numbered } from "./variable-codec.ts";

/** An iteration that ends with nothing to run needs no call, until this many commands wait for one. */
const MOST_DEFERRED = 64;

/** A loop's variables, which stay in Python. dalsegno/namespace.py is the other end. */
export class PythonNamespace implements Numbered {
  readonly language = "python";
  readonly #session: Session;
  readonly #table: Table;
  readonly #attempt: Attempt | undefined;

  constructor(
    readonly id: number,
    session: Session,
    table: Table,
    outer: Scope,
    { freshTable = false }: NamespaceOptions,
  ) {
    this.#session = session;
    this.#table = table;
    this.#attempt = attemptOf(outer);
    const { connection, tables, variables } = session;
    connection.defer((to) => [
      "create",
      id,
      tables.send(`input ${id}`, table, to),
      variables.encodeScope(outer, to),
      freshTable,
    ]);
  }

  initialize(snippet: Snippet): Awaitable<void> {
    const session = this.#session;
    return session.call(
      (to) => ["initialize", this.id, session.snippets.id(snippet, to)],
      nothing,
      this.#attempt,
    );
  }

  assign(values: Variables): void {
    const { connection, variables } = this.#session;
    connection.defer((to) => ["assign", this.id, variables.encode(values, to)]);
  }

  edit(values: Variables): void {
    const { connection, variables } = this.#session;
    connection.defer((to) => ["edit", this.id, variables.encode(values, to)]);
  }

  output(snippet: Snippet): Awaitable<readonly RecordBatch[]> {
    const session = this.#session;
    const read = (rows: WireRows, buffers: readonly Uint8Array[]): readonly RecordBatch[] =>
      session.ahead.noteRows(this.id, session.rowsOf(snippet, rows, buffers, this.#table));
    const early = session.ahead.takeRows(this.id, snippet);
    if (early) return read(early, session.ahead.buffers);
    return session.call((to) => ["output", this.id, session.snippets.id(snippet, to)], read, this.#attempt);
  }

  advance({ update, condition, result, mustBeStorable = false }: Advance): Awaitable<boolean> {
    const { connection, snippets, tables, ahead } = this.#session;
    ahead.forget();
    if (!update && !condition && !mustBeStorable && connection.deferred < MOST_DEFERRED) return true;
    const asked = connection.asked + 1;
    return this.#session.call(
      (to) => [
        "advance",
        this.id,
        update ? snippets.id(update, to) : null,
        condition ? snippets.id(condition, to) : null,
        result ? [result.name, tables.send(`result ${this.id}`, result.table, to)] : null,
        mustBeStorable,
        ahead.plan(this.id, to),
      ],
      (holds: boolean | Early, buffers) => {
        if (typeof holds !== "boolean") ahead.keep(holds, buffers, asked);
        return holds !== false;
      },
      this.#attempt,
    );
  }

  holds(snippet: Snippet): Awaitable<boolean> {
    const session = this.#session;
    return session.call((to) => ["holds", this.id, session.snippets.id(snippet, to)], Boolean, this.#attempt);
  }

  read(names?: readonly string[]): Awaitable<Variables> {
    return this.#look(["read", this.id, names ?? null], (variables: WireVariables, buffers) =>
      this.#session.variables.decode(variables, buffers),
    );
  }

  digests(): Awaitable<ReadonlyMap<string, string>> {
    return this.#look(["digests", this.id], (digests: [string, string][]) => new Map(digests));
  }

  sketches(): Awaitable<ReadonlyMap<string, string>> {
    return this.#look(["sketches", this.id], (sketches: [string, string][]) => new Map(sketches));
  }

  save(): Awaitable<string> {
    return this.#look(["save", this.id, limits.savedVariablesBytes], String);
  }

  restore(saved: string): Awaitable<void> {
    return this.#session.call(() => ["restore", this.id, saved], nothing);
  }

  release(): void {
    const { connection, tables } = this.#session;
    connection.defer((to) => {
      tables.vacate(`input ${this.id}`, to);
      tables.vacate(`result ${this.id}`, to);
      return ["release", this.id];
    });
  }

  #look<T>(command: Command, read: (value: never, buffers: readonly Uint8Array[]) => T): Awaitable<T> {
    this.#session.ahead.overlook();
    return this.#session.call(() => command, read);
  }
}

function nothing(): void {}
