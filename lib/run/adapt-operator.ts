// Presents an operator definition to the kernel: tables in, rows in any form out, and variables for its hooks.
import type { RecordBatch, Schema, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../actors/awaitable.ts";
import { PARKED } from "../../actors/messages.ts";
import type { Attempt, Batches, Failure, Operator, OperatorRun } from "../../actors/operator.ts";
import type { OperatorContext, OperatorDefinition, OperatorHooks } from "../operators/define-operator.ts";
import { SnippetError, type Variables } from "../snippets/host.ts";
import type { InputRows } from "../tables/input-batches.ts";
import { tableOf } from "../tables/table-of.ts";
import { lookUp, type Node } from "../workflow/graph.ts";
import { AttemptTeller } from "./attempts/attempt-teller.ts";
import { RowByRow, type RunRows } from "./attempts/row-by-row.ts";
import { Site, type SiteNeeds } from "./attempts/site.ts";
import { snippetAttempt } from "./attempts/snippet-attempt.ts";
import { emittedBatches } from "./emitted-batches.ts";
import type { Hosts } from "./hosts.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Iteration } from "./loops/iteration.ts";
import { outermostScope, variablesAt } from "./outermost-scope.ts";
import { rowsBefore } from "./run-error.ts";
import type { SharedValues } from "./shared-values.ts";
import { runStateHook } from "./state-hook.ts";
import type { Tally } from "./tally.ts";
import { type FileLedger, type FileNotes, fileNotes, notePlaced } from "../files/file-ledger.ts";

export interface OperatorNeeds extends SiteNeeds {
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly tally: Tally;
  readonly lifetime: Lifetime;
  readonly shared: SharedValues;
  readonly parameters: Variables;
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
  readonly #abandonable: boolean;
  readonly #tables = new WeakMap<readonly RecordBatch[], Table>();
  /** The files that its run under way replaces itself. */
  readonly #ownOutputs: string[] = [];
  #controller: AbortController | undefined;
  readonly #teller: AttemptTeller;
  #site: Site | undefined;
  /** The hooks of a run that has begun and not finished. */
  #unfinished: OperatorHooks | undefined;
  /** An attempt can fail before that, as when its question times out. */
  #isOpen = false;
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
    this.#abandonable = abandonable;
    this.#teller = new AttemptTeller(needs.reporter, node.id);
    if (abandonable || needs.hasJournal) this.#controller = new AbortController();
    needs.lifetime.atEnd(() => (this.#controller?.abort(), this.#unfinished?.abort?.()));
  }

  open(
    given: Iteration | undefined,
    dependees: readonly (readonly RecordBatch[])[],
    attempt: Attempt,
  ): Awaitable<OperatorRun> {
    const { id, bind, variableNames, properties, policy } = this.#node;
    const { shared, hasJournal } = this.#needs;
    let state = given;
    this.#beginAttempt(state, attempt.number);
    const { signal } = this.#controller ?? shared.lifetime;
    const { number, suspendTimeout, errands } = attempt;
    this.#site = new Site(this.#needs, id, state, { number, suspendTimeout, errands, signal }, true);
    const context = this.#contextFor(
      this.#site,
      () => state,
      dependees,
      () => this.#rowsBefore,
    );
    const bound = bind ? andThen(context.variables(variableNames), bind) : properties;
    const opened = andThen(bound, (settled) =>
      andThen(shared.of(id, this.#definition, settled), (value) => {
        const open = (own: OperatorContext): Awaitable<OperatorHooks> =>
          this.#definition.open(settled, own, value);
        if (!this.#definition.rowByRow || !(policy || hasJournal)) return open(context);
        const rows = new RowByRow(
          this.#node,
          this.#needs,
          state,
          attempt.errands,
          this.#rowRunner(state, open),
        );
        return rows.hooks(() => this.#rowsBefore);
      }),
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
    if (this.#definition.rowByRow) this.#site?.forgetRows();
  }

  endAttempt(failure?: Failure): void {
    if (failure?.attempts === 1 && !this.#isOpen) this.#needs.tally.countRun(this.#node.id);
    this.#isOpen = false;
    if (failure?.cause instanceof SnippetError && !rowsBefore.has(failure.cause))
      rowsBefore.set(failure.cause, this.#rowsBefore);
    this.#teller.ended(failure);
    if (failure) this.#controller?.abort(failure.cause);
  }

  abandon(cause: unknown): Awaitable<void> {
    const hooks = this.#unfinished;
    if (cause === PARKED) this.endAttempt();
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
    this.#rowsBefore = this.#rowsSeen = 0;
    if (this.#counted && attempt === 1) {
      tally.countRun(operator);
      if (events.observed) events.next({ type: "operatorStarted", operator });
    }
    if (policy && !this.#definition.rowByRow) this.#teller.started(attempt, state);
  }

  #rowRunner(
    state: Iteration | undefined,
    open: (own: OperatorContext) => Awaitable<OperatorHooks>,
  ): RunRows {
    return (rows, first, attempt, onSite) => {
      const site = new Site(this.#needs, this.#node.id, state, attempt, true);
      onSite(site);
      const opened = open(
        this.#contextFor(
          site,
          () => state,
          [],
          () => first,
        ),
      );
      return andThen(opened, (hooks) => hooks.batch!(rows, 0) as Awaitable<RecordBatch>);
    };
  }

  #contextFor(
    site: Site,
    state: () => Iteration | undefined,
    dependees: readonly (readonly RecordBatch[])[],
    firstRow: () => number,
  ): OperatorContext {
    const { id, snippets } = this.#node;
    const { hosts, files, reporter, parameters } = this.#needs;
    const { attempt } = site;
    const { signal } = attempt;
    const outermost = outermostScope(
      snippetAttempt(site, this.#node, this.#abandonable, firstRow),
      parameters,
    );
    const context: Omit<OperatorContext, keyof FileNotes> = {
      id,
      signal,
      attempt: attempt.number,
      directory: files.directory,
      parameters,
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
    return Object.assign(context, fileNotes(files, id, state(), this.#ownOutputs));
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
      if (this.#unfinished !== hooks) return;
      this.#unfinished = undefined;
      if (this.#ownOutputs.length > 0) notePlaced(this.#needs.files, this.#ownOutputs.splice(0));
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
