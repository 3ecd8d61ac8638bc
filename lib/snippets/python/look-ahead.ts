// A trip to Python costs more than most snippets do. So the call that ends an iteration also brings what the next
// will ask for first, going by the last: its `output`, and a map or filter of those rows. Only expressions that
// change nothing are evaluated early, and their answers are dropped if anything else is asked in between.
// dalsegno/look_ahead.py is the other end.
import type { RecordBatch } from "apache-arrow";
import type { Scope, Snippet } from "../host.ts";
import type { CompiledSnippets } from "./compiled-snippets.ts";
import type { Connection, Request } from "./connection.ts";
import type { Ahead, ReturnedCells, RowWork, WireRows } from "./protocol.ts";
import type { Numbered } from "./variable-codec.ts";

/** A short loop is not worth it. After answers were dropped, it waits this long again. */
const ITERATIONS_FIRST = 8;

interface Step {
  readonly kind: RowWork;
  readonly snippets: readonly Snippet[];
  readonly namespaces: readonly number[];
}

export type Early = readonly [rows: WireRows, columns?: readonly ReturnedCells[]];

export class LookAhead {
  readonly #connection: Connection;
  readonly #snippets: CompiledSnippets;
  /** The latest `output`, its rows, and the first thing that was done with them. */
  #namespace: number | undefined;
  #output: Snippet | undefined;
  #batch: RecordBatch | undefined;
  #step: Step | undefined;
  #iterations = 0;
  #early: Early | undefined;
  #buffers: readonly Uint8Array[] = [];
  /** The connection's count of calls up to which nothing can have changed since the answers were made. */
  #valid = 0;

  constructor(connection: Connection, snippets: CompiledSnippets) {
    this.#connection = connection;
    this.#snippets = snippets;
  }

  /** Those of the reply in which the answers came. */
  get buffers(): readonly Uint8Array[] {
    return this.#buffers;
  }

  /** What the `advance` that is being written should bring. */
  plan(namespace: number, to: Request): Ahead | null {
    if (namespace !== this.#namespace || !this.#output || this.#iterations < ITERATIONS_FIRST) return null;
    const step = this.#step;
    const ids = (snippets: readonly Snippet[]): number[] =>
      snippets.map((each) => this.#snippets.id(each, to));
    return [
      this.#snippets.id(this.#output, to),
      step ? [step.kind, ids(step.snippets), step.namespaces] : null,
    ];
  }

  /** `asked` is the connection's count just after that `advance`. */
  keep(early: Early, buffers: readonly Uint8Array[], asked: number): void {
    this.#early = early;
    this.#buffers = buffers;
    this.#valid = asked;
  }

  /** Before a call that changes nothing. */
  overlook(): void {
    if (this.#valid === this.#connection.asked) this.#valid++;
  }

  takeRows(namespace: number, output: Snippet): WireRows | undefined {
    const isSame = namespace === this.#namespace && output === this.#output;
    const isValid = isSame && this.#valid === this.#connection.asked;
    this.#iterations = isSame && (isValid || !this.#early) ? this.#iterations + 1 : 0;
    this.#batch = undefined;
    if (isValid && this.#early) return this.#early[0];
    this.#early = this.#step = undefined;
    this.#namespace = namespace;
    this.#output = this.#snippets.reads([output]).pure ? output : undefined;
    return undefined;
  }

  noteRows(namespace: number, rows: readonly RecordBatch[]): readonly RecordBatch[] {
    if (namespace === this.#namespace && this.#output) this.#batch = rows[0];
    return rows;
  }

  takeColumns(
    kind: RowWork,
    snippets: readonly Snippet[],
    batch: RecordBatch,
    scope: Scope,
  ): readonly ReturnedCells[] | undefined {
    if (batch !== this.#batch) return undefined;
    const [before, columns] = [this.#step, this.#early?.[1]];
    const namespaces = this.#namespacesFor(snippets, scope);
    this.#batch = this.#early = undefined;
    this.#step = namespaces && { kind, snippets, namespaces };
    const isSame =
      namespaces &&
      before?.kind === kind &&
      same(before.snippets, snippets) &&
      same(before.namespaces, namespaces);
    return isSame && this.#valid === this.#connection.asked ? columns : undefined;
  }

  /** At the end of an iteration. */
  forget(): void {
    this.#early = this.#batch = undefined;
  }

  /** Undefined unless the snippets are pure, and read nothing but what Python holds. */
  #namespacesFor(snippets: readonly Snippet[], scope: Scope): number[] | undefined {
    const { pure, names } = this.#snippets.reads(snippets);
    if (!pure || !names || names.includes("attempt")) return undefined;
    const namespaces = [];
    for (const layer of scope) {
      if ("namespace" in layer) namespaces.push((layer.namespace as Numbered).id);
      else if ("values" in layer && names.some((name) => Object.hasOwn(layer.values, name))) return undefined;
    }
    return namespaces;
  }
}

function same<T>(left: readonly T[], right: readonly T[]): boolean {
  return left.length === right.length && left.every((item, at) => item === right[at]);
}
