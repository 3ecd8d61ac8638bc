import type { RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import { isRecord } from "../../validation/is-record.ts";
import type { Advance, Namespace, Snippet, Variables } from "../host.ts";
import { toBatches } from "../../tables/to-batches.ts";
import { runBlaming, type Compiled } from "./compiled.ts";
import { StorableCheck } from "./storable-check.ts";

/**
 * A loop's own variables are an object's own properties. Text runs `with` that object, whose prototype holds
 * `table` and the outer variables; so assigning an outer name makes a variable of the loop's own.
 */
export class JavaScriptNamespace implements Namespace {
  readonly language = "javascript";
  readonly #compiled: (snippet: Snippet) => Compiled;
  readonly #table: Table;
  readonly #outer: Variables;
  readonly #inherited: object;
  readonly #own: Record<string, unknown>;
  /** The names that `initialization` bound, with the value of those that are code. */
  #initial: ReadonlyMap<string, unknown> | undefined;
  #storable: StorableCheck | undefined;

  constructor(table: Table, outer: Variables, compiled: (snippet: Snippet) => Compiled) {
    this.#compiled = compiled;
    this.#table = table;
    this.#outer = outer;
    this.#inherited = Object.assign(Object.create(null) as object, outer, { table });
    this.#own = Object.create(this.#inherited) as Record<string, unknown>;
  }

  /** Functions too, for JavaScript snippets inside the loop. */
  get visible(): Variables {
    return this.#own;
  }

  initialize(snippet: Snippet): Awaitable<void> {
    return andThen(this.#statements(snippet, undefined), () => {
      this.#initial = new Map(
        Object.entries(this.#own).map(([name, value]) => [name, isCode(value) && value]),
      );
    });
  }

  assign(values: Variables): void {
    Object.assign(this.#own, values);
  }

  output(snippet: Snippet): Awaitable<readonly RecordBatch[]> {
    return this.#run(snippet, undefined, (value) => toBatches(value, this.#table.schema));
  }

  advance(step: Advance): Awaitable<boolean> {
    const holds = this.#advance(step);
    if (!step.mustBeStorable) return holds;
    return andThen(holds, (value) => {
      for (const name of Object.keys(this.#own)) this.#requireStorable(name, this.#own[name]);
      return value;
    });
  }

  #requireStorable(name: string, value: unknown): void {
    if (typeof value === "number") return;
    if (!isCode(value)) return (this.#storable ??= new StorableCheck()).check(name, value);
    // Code is never stored, so a resume would silently put back what `initialization` gives.
    if ((this.#initial?.get(name) ?? value) === value) return;
    const reason = "it holds a function other than the one that initialization gave it";
    throw new Error(`the variable ${JSON.stringify(name)} cannot be stored: ${reason}`);
  }

  #advance({ update, condition, result }: Advance): Awaitable<boolean> {
    const hidden = result && Object.getOwnPropertyDescriptor(this.#own, result.name);
    const updated = update && this.#statements(update, result);
    const holds = andThen(updated, () => !condition || this.#run(condition, result, Boolean));
    if (!result) return holds;
    return andThen(holds, (value) => {
      if (hidden) Object.defineProperty(this.#own, result.name, hidden);
      else if (Object.hasOwn(this.#own, result.name)) Reflect.deleteProperty(this.#own, result.name);
      return value;
    });
  }

  read(): Variables {
    return Object.fromEntries(Object.entries(this.#own).filter(([, value]) => !isCode(value)));
  }

  async save(): Promise<string> {
    const variables = this.read();
    return (await import("./saved-variables.ts")).saveVariables(variables);
  }

  async restore(saved: string): Promise<void> {
    this.assign((await import("./saved-variables.ts")).restoreVariables(saved));
  }

  release(): void {}

  #statements(snippet: Snippet, result: Advance["result"]): Awaitable<void> {
    return this.#run(snippet, result, (returned) => {
      if (returned === undefined || returned === null) return;
      if (!isRecord(returned)) throw new TypeError("it must return an object of variables, or nothing");
      const { table = this.#table, ...variables } = returned;
      // Returning the scope it was given, changed, is no runBlaming to bind `table`.
      if (table !== this.#table) throw new TypeError(`"table" is reserved for the loop's input`);
      this.assign(variables);
    });
  }

  #run<T>(snippet: Snippet, result: Advance["result"], use: (value: unknown) => T): Awaitable<T> {
    const compiled = this.#compiled(snippet);
    let variables = this.#own;
    if (compiled.slots) this.#makeSlots(compiled.slots);
    else variables = { ...this.#outer, ...this.#own, table: this.#table };
    if (result) variables[result.name] = result.table;
    return runBlaming(snippet, compiled, () => andThen(compiled.runOnVariables(variables), use));
  }

  /** Without a slot to land in, an assignment would make a global. */
  #makeSlots({ bound, probed }: NonNullable<Compiled["slots"]>): void {
    for (const name of bound) {
      if (name in this.#inherited) continue;
      Object.defineProperty(this.#inherited, name, {
        get(): unknown {
          if (name in globalThis || probed.has(name)) return Reflect.get(globalThis, name);
          throw new ReferenceError(`${name} is not defined`);
        },
        set(this: object, value: unknown) {
          Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
        },
      });
    }
  }
}

function isCode(value: unknown): boolean {
  return typeof value === "function" || Object.prototype.toString.call(value) === "[object Module]";
}
