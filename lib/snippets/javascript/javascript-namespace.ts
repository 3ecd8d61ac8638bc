import type { RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { fatal } from "../../../actors/fatal.ts";
import { isRecord } from "../../validation/is-record.ts";
import type { Advance, Attempt, Namespace, Scope, Snippet, Variables } from "../host.ts";
import { toBatches } from "../../tables/to-batches.ts";
import { limits } from "../../validation/limits.ts";
import { type Compiled, runBlaming } from "./compiled.ts";
import { flattenScope, lendName, type Visible } from "./flatten-scope.ts";
import { Places } from "./places.ts";
import { contextOf, type SnippetContext } from "./snippet-context.ts";
import { isCode, StorableCheck } from "./storable-check.ts";

/** What a namespace needs of its host. */
export interface Surroundings {
  compiled(snippet: Snippet): Compiled;
  attemptOf(scope: Scope): Attempt;
  /** What a scope inherits, so that spreading it gives only variables: `attempt`, `signal` and the names of `setup`. */
  baseFor(attempt: Attempt): object;
}

let savedVariables: Promise<typeof import("./saved-variables.ts")> | undefined;

/**
 * A loop's own variables are an object's own properties. Text runs `with` that object, whose prototype holds
 * `table` and the outer variables; so assigning an outer name makes a variable of the loop's own.
 */
export class JavaScriptNamespace implements Namespace, Visible {
  readonly language = "javascript";
  readonly #surroundings: Surroundings;
  readonly #table: Table | undefined;
  readonly #scope: Scope;
  readonly #base: object;
  readonly #context: SnippetContext;
  #outer: Variables;
  readonly #inherited: object;
  readonly #own: Record<string, unknown>;
  readonly #storable = new StorableCheck();
  /** The names that `initialization` bound. */
  #initial: readonly string[] = [];

  /** That of `setup` has no table. */
  constructor(table: Table | undefined, scope: Scope, surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#table = table;
    this.#scope = scope;
    const attempt = surroundings.attemptOf(scope);
    this.#base = surroundings.baseFor(attempt);
    this.#context = contextOf(attempt);
    this.#outer = flattenScope(scope, this.#base);
    this.#inherited = Object.assign(Object.create(this.#base) as object, this.#outer, table && { table });
    if (!("dalsegno" in this.#inherited)) Object.assign(this.#inherited, { dalsegno: this.#context });
    this.#own = Object.create(this.#inherited) as Record<string, unknown>;
  }

  /** Functions too, for JavaScript snippets inside the loop. */
  get visible(): Variables {
    return this.#own;
  }

  initialize(snippet: Snippet, mustBeStorable = false): Awaitable<void> {
    return andThen(this.#statements(snippet, undefined), () => {
      this.#initial = Object.keys(this.#own);
      for (const [name, kind] of this.#surroundings.compiled(snippet).code ?? [])
        this.#storable.allowCode(this.#own[name], name, kind);
      if (mustBeStorable) this.#requireStorable();
    });
  }

  assign(values: Variables): void {
    Object.assign(this.#own, values);
  }

  edit(values: Variables): void {
    this.assign(values);
  }

  output(snippet: Snippet): Awaitable<readonly RecordBatch[]> {
    return this.#run(snippet, undefined, (value) => toBatches(value, this.#table?.schema));
  }

  advance(step: Advance): Awaitable<boolean> {
    const holds = this.#advance(step);
    if (!step.mustBeStorable) return holds;
    return andThen(holds, (value) => (this.#requireStorable(), value));
  }

  /** A loop around it must not skip this, or a store would change the result. */
  #requireStorable(): void {
    try {
      for (const name of Object.keys(this.#own)) this.#storable.check(name, this.#own[name]);
    } catch (error) {
      throw fatal(error);
    }
  }

  #advance(step: Advance): Awaitable<boolean> {
    const { result } = step;
    if (!result) return this.#updateAndTest(step);
    const hidden = Object.getOwnPropertyDescriptor(this.#own, result.name);
    return andFinally(
      () => this.#updateAndTest(step),
      () => {
        if (hidden) Object.defineProperty(this.#own, result.name, hidden);
        else if (Object.hasOwn(this.#own, result.name)) Reflect.deleteProperty(this.#own, result.name);
      },
    );
  }

  #updateAndTest({ update, condition, result }: Advance): Awaitable<boolean> {
    const updated = update && this.#statements(update, result);
    return andThen(updated, () => !condition || this.#run(condition, result, Boolean));
  }

  holds(snippet: Snippet): Awaitable<boolean> {
    const scratch = new JavaScriptNamespace(
      this.#table,
      [...this.#scope, { namespace: this }],
      this.#surroundings,
    );
    return scratch.#run(snippet, undefined, Boolean);
  }

  read(): Variables {
    return Object.fromEntries(Object.entries(this.#own).filter(([, value]) => !isCode(value)));
  }

  async digests(): Promise<Map<string, string>> {
    const { saveForShow } = await (savedVariables ??= import("./saved-variables.ts"));
    const objects = Object.entries(this.read()).filter(([, value]) => typeof value === "object");
    return new Map(objects.map(([name, value]) => [name, saveForShow({ value })]));
  }

  async save(): Promise<string> {
    const { saveVariables } = await (savedVariables ??= import("./saved-variables.ts"));
    for (const [name, value] of Object.entries(this.#own))
      if (isCode(value)) this.#storable.check(name, value);
    return saveVariables(this.read(), {
      outer: this.#outerPlaces(),
      deleted: this.#initial.filter((name) => !Object.hasOwn(this.#own, name)),
      limit: limits.savedVariablesBytes,
    });
  }

  async restore(saved: string): Promise<void> {
    // The loops around it may have been restored since it was made.
    this.#outer = flattenScope(this.#scope, this.#base);
    for (const [name, value] of Object.entries({ ...this.#outer, table: this.#table }))
      Object.defineProperty(this.#inherited, name, { value, writable: true, enumerable: true });
    const { restoreAll } = await (savedVariables ??= import("./saved-variables.ts"));
    const { variables, deleted, captured } = restoreAll(saved, this.#outerPlaces());
    for (const name of deleted) Reflect.deleteProperty(this.#own, name);
    // A loop that has ended comes back without its table, only to be read. What has moved to `setup` is made anew.
    for (const [name, value] of this.#table?.numRows ? captured : [])
      if (!(name in this.#base) && !isCode(this.#own[name])) this.#own[name] = value;
    this.assign(variables);
  }

  release(): void {}

  #outerPlaces(): Places {
    // Only a namespace is restored with what was done to it. Any other layer is made afresh.
    const held = Object.entries(flattenScope(this.#scope.filter((layer) => "namespace" in layer)));
    return new Places(Object.fromEntries(held.filter(([name, value]) => this.#outer[name] === value)));
  }

  #statements(snippet: Snippet, result: Advance["result"]): Awaitable<void> {
    return this.#run(snippet, result, (returned, given) => {
      if (returned === undefined || returned === null) return this.#refuseAssignment(given, result);
      if (!isRecord(returned)) throw new TypeError("it must return an object of variables, or nothing");
      if (!Object.hasOwn(returned, "table")) return this.assign(returned);
      if (returned["table"] !== this.#table) throw new TypeError(`"table" is reserved for the loop's input`);
      // It has returned its whole scope, in which the parameters and the outer variables are not its own.
      for (const [name, value] of Object.entries(returned))
        if (!(name in this.#own) || !Object.is(value, this.#own[name])) this.#own[name] = value;
    });
  }

  /** `(scope) => { scope.total += 1 }` changes only a copy. */
  #refuseAssignment(given: Variables, result: Advance["result"]): void {
    if (given === this.#own) return;
    const name = Object.keys(given).find(
      (each) => each !== result?.name && !Object.is(given[each], this.#own[each]),
    );
    if (name === undefined) return;
    throw new TypeError(
      `setting ${JSON.stringify(name)} on the scope changes no variable; return its new value`,
    );
  }

  #run<T>(
    snippet: Snippet,
    result: Advance["result"],
    use: (value: unknown, given: Variables) => T,
  ): Awaitable<T> {
    const compiled = this.#surroundings.compiled(snippet);
    let given = this.#own;
    if (compiled.slots) this.#makeSlots(compiled.slots);
    else {
      given = Object.assign(Object.create(this.#base) as typeof given, this.#outer, this.#own);
      given["table"] = this.#table;
    }
    if (result) given[result.name] = result.table;
    return runBlaming(snippet, compiled, () =>
      andThen(compiled.runOnVariables(given, this.#context), (value) => use(value, given)),
    );
  }

  /** Without a slot to land in, an assignment would make a global. */
  #makeSlots({ bound, probed }: NonNullable<Compiled["slots"]>): void {
    for (const name of bound) {
      if (name in this.#inherited) continue;
      lendName(this.#inherited, name, (): unknown => {
        if (name in globalThis || probed.has(name)) return Reflect.get(globalThis, name);
        throw new ReferenceError(`${name} is not defined`);
      });
    }
  }
}

function andFinally<T>(work: () => Awaitable<T>, after: () => void): Awaitable<T> {
  let result: Awaitable<T> | undefined;
  try {
    result = work();
    return isPending(result) ? Promise.resolve(result).finally(after) : result;
  } finally {
    if (!isPending(result)) after();
  }
}
