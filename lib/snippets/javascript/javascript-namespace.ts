import type { RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable, isPending } from "../../../actors/awaitable.ts";
import { isRecord } from "../../validation/is-record.ts";
import {
  type Advance,
  type Attempt,
  attemptOf,
  type Namespace,
  type Scope,
  type Snippet,
  type Variables,
} from "../host.ts";
import { toBatches } from "../../tables/to-batches.ts";
import { limits } from "../../validation/limits.ts";
import { type Compiled, runBlaming } from "./compiled.ts";
import { builtInsOf, flattenScope, type Visible, withAttempt } from "./flatten-scope.ts";
import { Places } from "./places.ts";
import type { Closures } from "./saved-closures.ts";
import type { SavedCode } from "./saved-code.ts";
import type { Surroundings } from "./saver.ts";
import { sketch } from "./sketch.ts";
import { StorableCheck } from "./storable-check.ts";

export interface Snippets {
  compiled(snippet: Snippet): Compiled;
  update(operator: string): Snippet | undefined;
}

/** How many of the objects that `initialization` made are noted, in case a function of its closes over them. */
const MOST_NOTED = 4096;

let savedVariables: Promise<typeof import("./saved-variables.ts")> | undefined;
let savedCode: Promise<typeof import("./saved-code.ts")> | undefined;
let savedClosures: Promise<typeof import("./saved-closures.ts")> | undefined;

/**
 * A loop's own variables are an object's own properties. Text runs `with` that object, whose prototype holds
 * `table` and the outer variables; so assigning an outer name makes a variable of the loop's own.
 */
export class JavaScriptNamespace implements Namespace, Visible {
  readonly language = "javascript";
  readonly #snippets: Snippets;
  readonly #table: Table;
  readonly #scope: Scope;
  readonly #attempt: Attempt | undefined;
  #outer: Variables;
  readonly #inherited: object;
  readonly #own: Record<string, unknown>;
  /** The names that `initialization` bound, with the value of those that are code. */
  readonly #initial = new Map<string, unknown>();
  /** How the code that each name last held is to come back. */
  #fates: Map<string, { readonly code: unknown; readonly saved: SavedCode | undefined }> | undefined;
  /** Those that `initialization` made, whatever has become of their names. */
  #functions: Map<string, object> | undefined;
  #initialPlaces: Places | undefined;
  #initialization: Snippet["source"] | undefined;
  #update: Snippet | undefined;
  #storable: StorableCheck | undefined;

  constructor(table: Table, scope: Scope, snippets: Snippets) {
    this.#snippets = snippets;
    this.#table = table;
    this.#scope = scope;
    const attempt = (this.#attempt = attemptOf(scope));
    this.#outer = flattenScope(scope);
    const builtIn = attempt && builtInsOf(attempt);
    this.#inherited = Object.assign(Object.create(null) as object, builtIn, this.#outer, { table });
    this.#own = Object.create(this.#inherited) as Record<string, unknown>;
  }

  /** Functions too, for JavaScript snippets inside the loop. */
  get visible(): Variables {
    return this.#own;
  }

  initialize(snippet: Snippet): Awaitable<void> {
    return andThen(this.#statements(snippet, undefined), () => {
      for (const [name, value] of Object.entries(this.#own)) this.#initial.set(name, isCode(value) && value);
      for (const [name, code] of this.#initial)
        if (typeof code === "function") (this.#functions ??= new Map()).set(name, code);
      this.#initialization = snippet.source;
      if ([...this.#initial.values()].some(Boolean)) this.#initialPlaces = new Places(this.#own, MOST_NOTED);
    });
  }

  assign(values: Variables): void {
    Object.assign(this.#own, values);
  }

  edit(values: Variables): void {
    this.assign(values);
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
    this.#update = update;
    const updated = update && this.#statements(update, result);
    return andThen(updated, () => !condition || this.#run(condition, result, Boolean));
  }

  holds(snippet: Snippet): Awaitable<boolean> {
    const scratch = new JavaScriptNamespace(
      this.#table,
      [...this.#scope, { namespace: this }],
      this.#snippets,
    );
    return scratch.#run(snippet, undefined, Boolean);
  }

  read(): Variables {
    return Object.fromEntries(Object.entries(this.#own).filter(([, value]) => !isCode(value)));
  }

  async digests(): Promise<Map<string, string>> {
    const { saveForShow } = await (savedVariables ??= import("./saved-variables.ts"));
    const objects = Object.entries(this.read()).filter(([, value]) => typeof value === "object");
    const digests = objects.map(([name, value]) => [name, saveForShow({ value })] as const);
    return new Map([...digests, ...((await this.#closures())?.digests() ?? [])]);
  }

  sketches(): Map<string, string> {
    const objects = Object.entries(this.read()).filter(([, value]) => typeof value === "object");
    return new Map(objects.map(([name, value]) => [name, sketch(value)]));
  }

  async save(): Promise<string> {
    const entries = Object.entries(this.#own);
    const variables = this.read();
    const others = new Map<string, SavedCode>();
    for (const name of this.#initial.keys())
      if (!Object.hasOwn(this.#own, name)) others.set(name, ["deleted"]);
    for (const [name, value] of entries.filter((entry) => isCode(entry[1]))) {
      const known = this.#fates?.get(name);
      const saved = known && known.code === value ? known.saved : await this.#saveCode(name, value as object);
      if (saved) others.set(name, saved);
    }
    const { saveVariables } = await (savedVariables ??= import("./saved-variables.ts"));
    const closures = await this.#closures();
    return saveVariables(variables, {
      ...this.#places(closures),
      others,
      closures,
      limit: limits.savedVariablesBytes,
    });
  }

  async restore(saved: string): Promise<void> {
    // The loops around it may have been restored since it was made.
    this.#outer = flattenScope(this.#scope);
    for (const [name, value] of Object.entries({ ...this.#outer, table: this.#table }))
      Object.defineProperty(this.#inherited, name, { value, writable: true, enumerable: true });
    const { restoreAll } = await (savedVariables ??= import("./saved-variables.ts"));
    const made = await this.#closures();
    const { variables, others, closures } = restoreAll(saved, this.#places(made));
    for (const name of made?.restore(closures) ?? []) {
      if (others.some(([other]) => other === name)) continue;
      others.push([name, (await (savedCode ??= import("./saved-code.ts"))).HAS_STATE]);
    }
    // A loop that has ended comes back without its table, only to be read.
    for (const [name, code] of this.#table.numRows > 0 ? others : []) await this.#restoreCode(name, code);
    this.assign(variables);
  }

  async #closures(): Promise<Closures | undefined> {
    if (!this.#functions) return undefined;
    const { Closures } = await (savedClosures ??= import("./saved-closures.ts"));
    return new Closures(this.#functions, this.#initialization, this.#initialPlaces);
  }

  #places(closures: Closures | undefined): Surroundings {
    // Only a namespace is restored with what was done to it. Any other layer is made afresh.
    const held = Object.entries(flattenScope(this.#scope.filter((layer) => "namespace" in layer)));
    const outer = Object.fromEntries(held.filter(([name, value]) => this.#outer[name] === value));
    return { outer: new Places(outer), initial: closures?.places ?? this.#initialPlaces };
  }

  async #saveCode(name: string, code: object): Promise<SavedCode | undefined> {
    const { saveCode } = await (savedCode ??= import("./saved-code.ts"));
    const isInitial = this.#initial.get(name) === code;
    const origin = { isInitial, update: this.#update, isText: typeof this.#initialization === "string" };
    const saved = saveCode(name, code, origin, { ...this.#outer, ...this.#own });
    (this.#fates ??= new Map()).set(name, { code, saved });
    return saved;
  }

  async #restoreCode(name: string, saved: SavedCode): Promise<void> {
    if (saved[0] === "deleted") return void Reflect.deleteProperty(this.#own, name);
    const { definitionOf, standIn } = await (savedCode ??= import("./saved-code.ts"));
    const definition =
      saved[0] === "defined" && definitionOf(name, this.#snippets.update(saved[1]), saved[2]);
    if (definition) await this.#run(definition.snippet, undefined, () => {}, definition.compiled);
    else this.#own[name] = standIn(name, saved);
    (this.#fates ??= new Map()).set(name, { code: this.#own[name], saved });
    if (this.#initial.has(name)) this.#initial.set(name, this.#own[name]);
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

  #run<T>(
    snippet: Snippet,
    result: Advance["result"],
    use: (value: unknown) => T,
    compiled = this.#snippets.compiled(snippet),
  ): Awaitable<T> {
    let variables = this.#own;
    if (compiled.slots) this.#makeSlots(compiled.slots, compiled.withheld);
    else variables = { ...this.#outer, ...this.#own, table: this.#table };
    if (compiled.source && compiled.readsAttempt) withAttempt(variables, this.#attempt, compiled.withheld);
    if (result) variables[result.name] = result.table;
    return runBlaming(snippet, compiled, () => andThen(compiled.runOnVariables(variables), use));
  }

  /** Without a slot to land in, an assignment would make a global. */
  #makeSlots({ bound, probed }: NonNullable<Compiled["slots"]>, withheld: readonly string[]): void {
    for (const name of withheld.length === 0 ? bound : [...bound, ...withheld]) {
      // A loop that assigns `signal`, or asks whether it is set, has a variable of that name, which is not set until then.
      const isBuiltIn =
        name === "signal" &&
        this.#attempt &&
        Object.getOwnPropertyDescriptor(this.#inherited, name)?.value === this.#attempt.signal;
      if (name in this.#inherited && !isBuiltIn) continue;
      Object.defineProperty(this.#inherited, name, {
        configurable: true,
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

function andFinally<T>(work: () => Awaitable<T>, after: () => void): Awaitable<T> {
  let result: Awaitable<T> | undefined;
  try {
    result = work();
    return isPending(result) ? Promise.resolve(result).finally(after) : result;
  } finally {
    if (!isPending(result)) after();
  }
}
