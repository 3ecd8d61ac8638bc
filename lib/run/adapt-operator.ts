// Presents an operator definition to the kernel: tables in, rows in any form out, and variables for its hooks.
import type { RecordBatch, Schema, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import type { Clock } from "../../actors/clock.ts";
import type { Attempt, Batches, Failure, Operator, OperatorRun } from "../../actors/operator.ts";
import type { OperatorContext, OperatorDefinition, OperatorHooks } from "../operators/define-operator.ts";
import { type Scope, SnippetError, type Variables } from "../snippets/host.ts";
import type { InputRows } from "../tables/input-batches.ts";
import { tableOf } from "../tables/table-of.ts";
import { lookUp, type Node } from "../workflow/graph.ts";
import { type Rates, waitForTurn } from "./attempts/rates.ts";
import { emittedBatches } from "./emitted-batches.ts";
import type { Hosts } from "./hosts.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Iteration } from "./loops/iteration.ts";
import { outermostScope, variablesAt } from "./outermost-scope.ts";
import type { Reporter } from "./reporter.ts";
import { rowsBefore, runErrorFrom } from "./run-error.ts";
import type { SharedValues } from "./shared-values.ts";
import { runStateHook } from "./state-hook.ts";
import type { Tally } from "./tally.ts";
import { type FileLedger, fileNotes } from "../files/file-ledger.ts";

export interface OperatorNeeds {
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly tally: Tally;
  readonly reporter: Reporter;
  readonly lifetime: Lifetime;
  readonly shared: SharedValues;
  readonly parameters: Variables;
  readonly rates: Rates;
  readonly clock: Clock;
  readonly inputOf: (operator: string) => InputRows;
}

interface Adaptation {
  /** False for all but one of the workers of an operator, whose runs count once. */
  readonly counted: boolean;
  /** Whether the run can go on after giving up on an attempt. Only then has the operator a signal of its own. */
  readonly abandonable: boolean;
}

const NOTHING: Batches = [];
const NO_TABLES: ReadonlyMap<string, Table> = new Map();

export class AdaptedOperator implements Operator {
  readonly #node: Node;
  readonly #definition: OperatorDefinition;
  readonly #needs: OperatorNeeds;
  readonly #counted: boolean;
  readonly #tables = new WeakMap<readonly RecordBatch[], Table>();
  #controller: AbortController | undefined;
  #outermost: { readonly attempt: number; readonly signal: AbortSignal; readonly scope: Scope } | undefined;
  /** The hooks of a run that has begun and not finished. */
  #unfinished: OperatorHooks | undefined;
  /** An attempt can fail before that, as when its question times out. */
  #isOpen = false;
  /** The attempt's wait for its first turn at an interpreter. */
  #turn: Promise<void> | undefined;
  /** Ends the attempt that `events$` was told of. */
  #tellEnd: ((error: Error | undefined) => void) | undefined;
  /** How many rows of its input came before the batch at hand, and how many with it. */
  #rowsBefore = 0;
  #rowsSeen = 0;

  constructor(
    node: Node,
    definition: OperatorDefinition,
    needs: OperatorNeeds,
    { counted, abandonable }: Adaptation,
  ) {
    this.#node = node;
    this.#definition = definition;
    this.#needs = needs;
    this.#counted = counted;
    if (abandonable) this.#controller = new AbortController();
    needs.lifetime.atEnd(() => (this.#controller?.abort(), this.#unfinished?.abort?.()));
  }

  open(
    given: Iteration | undefined,
    dependees: readonly (readonly RecordBatch[])[],
    attempt: Attempt,
  ): Awaitable<OperatorRun> {
    const { id, bind, variableNames, properties } = this.#node;
    const { shared } = this.#needs;
    let state = given;
    this.#beginAttempt(state, attempt.number);
    const context = this.#contextFor(() => state, dependees, attempt);
    const bound = bind ? andThen(context.variables(variableNames), bind) : properties;
    const opened = andThen(bound, (settled) =>
      andThen(shared.of(id, this.#definition, settled), (value) =>
        this.#definition.open(settled, context, value),
      ),
    );
    const change = (hook: NonNullable<OperatorHooks["state"]>, before: Iteration): Awaitable<Iteration> =>
      andThen(runStateHook(id, hook, before, context.variables()), (changed) => (state = changed));

    return andThen(opened, (hooks) => {
      if (typeof hooks !== "object" || hooks === null)
        throw new TypeError(`"open" must return an object of hooks`);
      if (context.signal.aborted) return andThen(hooks.abort?.(), () => this.#runOf({}, state));
      this.#unfinished = hooks;
      if (!state) return this.#runOf(hooks, state);
      const stateAfter = hooks.stateAfter && (() => change(hooks.stateAfter!.bind(hooks), state!));
      const before = hooks.state ? change(hooks.state.bind(hooks), state) : state;
      return andThen(before, (changed) => this.#runOf(hooks, changed, stateAfter));
    });
  }

  /** Counts a batch of its input, also one that another of its workers takes. */
  countRows({ numRows }: RecordBatch): void {
    this.#rowsBefore = this.#rowsSeen;
    this.#rowsSeen += numRows;
  }

  endAttempt(failure?: Failure): void {
    if (failure?.attempts === 1 && !this.#isOpen) this.#needs.tally.countRun(this.#node.id);
    this.#isOpen = false;
    if (failure?.cause instanceof SnippetError) rowsBefore.set(failure.cause, this.#rowsBefore);
    this.#tellEnd?.(failure && runErrorFrom(failure));
    this.#tellEnd = undefined;
    if (failure) this.#controller?.abort(failure.cause);
  }

  abandon(cause: unknown): Awaitable<void> {
    const hooks = this.#unfinished;
    this.#controller?.abort(cause);
    this.#controller = new AbortController();
    this.#unfinished = undefined;
    return hooks?.abort?.();
  }

  #beginAttempt(state: Iteration | undefined, attempt: number): void {
    const { id: operator, policy } = this.#node;
    const {
      tally,
      reporter: { events },
    } = this.#needs;
    this.#isOpen = true;
    this.#turn = undefined;
    this.#rowsBefore = this.#rowsSeen = 0;
    if (this.#counted && attempt === 1) {
      tally.countRun(operator);
      if (events.observed) events.next({ type: "operatorStarted", operator });
    }
    if (!policy || !events.observed) return;
    const place = { operator, attempt, iterations: state?.path() ?? [] };
    events.next({ type: "attemptStarted", ...place });
    this.#tellEnd = (error) => events.next({ type: "attemptEnded", ...place, ...(error && { error }) });
  }

  #contextFor(
    state: () => Iteration | undefined,
    dependees: readonly (readonly RecordBatch[])[],
    attempt: Attempt,
  ): OperatorContext {
    const { id, snippets, policy } = this.#node;
    const { hosts, files, reporter, shared, parameters, rates, clock } = this.#needs;
    const { signal } = this.#controller ?? shared.lifetime;
    const beforeTurn = policy?.rate && (() => (this.#turn ??= waitForTurn(id, rates, clock, signal)));
    if (this.#outermost?.attempt !== attempt.number || this.#outermost.signal !== signal)
      this.#outermost = {
        attempt: attempt.number,
        signal,
        scope: outermostScope({ ...attempt, signal, beforeTurn, caller: () => ({}) as never }, parameters),
      };
    const outermost = this.#outermost.scope;
    return {
      id,
      signal,
      attempt: attempt.number,
      directory: files.directory,
      ...fileNotes(files, id, state()),
      inLoop: state() !== undefined,
      tables: dependees.length === 0 ? NO_TABLES : this.#tablesOf(dependees),
      warn: (message) => reporter.warn({ operator: id, message }),
      input: () => this.#needs.inputOf(id),
      variables: (names) => variablesAt(state(), parameters, names),
      snippet(name) {
        const snippet = lookUp(snippets, name);
        const host = hosts.get(snippet.language);
        return andThen(state()?.scope(snippet.language, outermost) ?? outermost, (scope) => ({
          snippet,
          host,
          scope,
        }));
      },
    };
  }

  #tablesOf(dependees: readonly (readonly RecordBatch[])[]): Map<string, Table> {
    const names = this.#node.inputs.flatMap(({ table }) => table ?? []);
    return new Map(
      names.map((name, port) => {
        const batches = dependees[port] ?? [];
        const table = this.#tables.get(batches) ?? tableOf(batches);
        this.#tables.set(batches, table);
        return [name, table];
      }),
    );
  }

  #runOf(
    hooks: OperatorHooks,
    state: Iteration | undefined,
    stateAfter?: OperatorRun["stateAfter"],
  ): OperatorRun {
    let hint: Schema | undefined;
    const done = (): void => {
      // An abandoned attempt can finish during the next one.
      if (this.#unfinished === hooks) this.#unfinished = undefined;
    };
    return {
      state,
      stateAfter,
      batch: (batch, port) => {
        hint = batch.schema;
        this.countRows(batch);
        return hooks.batch ? emittedBatches(hooks.batch(batch, port), hint) : NOTHING;
      },
      finish: () => emittedBatches(hooks.finish?.(), hint, done),
    };
  }
}
