import type { RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../../actors/awaitable.ts";
import { tableOf } from "../../tables/table-of.ts";
import { limits } from "../../validation/limits.ts";
import {
  type Advance,
  type Attempt,
  attemptOf,
  type Layer,
  type NamespaceOptions,
  type Scope,
  type Snippet,
  type Variables,
} from "../host.ts";
import type { Writer } from "./connection.ts";
import type { Early } from "./look-ahead.ts";
import type { Command, WireRows, WireVariables } from "./protocol.ts";
import type { Session } from "./session.ts";
import type { Ask, Remakable } from "./standby.ts";
import type { Numbered } from "./variable-codec.ts";

/** An iteration that ends with nothing to run needs no call, until this many commands wait for one. */
const MOST_DEFERRED = 64;

/** A loop's variables, which stay in Python. dalsegno/namespace.py is the other end. */
export class PythonNamespace implements Numbered, Remakable {
  readonly language = "python";
  readonly #session: Session;
  readonly #table: Table;
  readonly #outer: Scope;
  readonly #freshTable: boolean;
  readonly #attempt: Attempt | undefined;
  /** What `initialization` was given, and the snippet once it has run. */
  #first: Variables | undefined;
  #initialization: Snippet | undefined;
  #hasEnded = false;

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
    this.#outer = outer;
    this.#freshTable = freshTable;
    session.connection.defer((to) => {
      session.standby.namespaces.set(id, this);
      return this.#create(table, outer)(to);
    });
  }

  initialize(snippet: Snippet, mustBeStorable = false): Awaitable<void> {
    this.#first ??= {};
    const done = (): void => void (this.#initialization = snippet);
    return this.#session.call(this.#initialize(snippet, mustBeStorable), done, this.#attempt);
  }

  /** One that has ended comes back without its table and its code, only to be read. */
  async remake(ask: Ask): Promise<void> {
    const { standby, variables } = this.#session;
    const isGone = (layer: Layer): boolean =>
      "namespace" in layer && !standby.namespaces.has((layer.namespace as Numbered).id);
    if (this.#hasEnded || this.#outer.some(isGone)) return ask(this.#create(tableOf([]), []), nothing);
    await ask(this.#create(this.#table, this.#outer), nothing);
    if (!this.#initialization) return;
    await ask((to) => ["assign", this.id, variables.encode(this.#first ?? {}, to)], nothing);
    await ask(this.#initialize(this.#initialization, false), nothing, this.#attempt);
  }

  end(): void {
    this.#hasEnded = true;
  }

  assign(values: Variables): void {
    this.#first ??= values;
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

  save(): Awaitable<string> {
    return this.#look(["save", this.id, limits.savedVariablesBytes], String);
  }

  restore(saved: string): Awaitable<void> {
    return this.#session.call(() => ["restore", this.id, saved], nothing);
  }

  release(): void {
    const { connection, tables, standby } = this.#session;
    connection.defer((to) => {
      standby.namespaces.delete(this.id);
      tables.vacate(`input ${this.id}`, to);
      tables.vacate(`result ${this.id}`, to);
      return ["release", this.id];
    });
  }

  #create(table: Table, outer: Scope): Writer {
    const { tables, variables } = this.#session;
    return (to) => {
      const input = tables.send(`input ${this.id}`, table, to);
      return ["create", this.id, input, variables.encodeScope(outer, to), this.#freshTable];
    };
  }

  #initialize(snippet: Snippet, mustBeStorable: boolean): Writer {
    return (to) => ["initialize", this.id, this.#session.snippets.id(snippet, to), mustBeStorable];
  }

  #look<T>(command: Command, read: (value: never, buffers: readonly Uint8Array[]) => T): Awaitable<T> {
    this.#session.ahead.overlook();
    return this.#session.call(() => command, read);
  }
}

function nothing(): void {}
