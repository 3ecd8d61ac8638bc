// What a loop means: the four snippets, `each`, and Loop End's options. How its state travels is the kernel's job.
import type { RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import { fatal } from "../../../actors/fatal.ts";
import type { Advanced, Failure, LoopEndOperator, LoopStartOperator } from "../../../actors/operator.ts";
import type { LoopEndProperties } from "../../operators/loop-end.ts";
import type { LoopStartProperties } from "../../operators/loop-start.ts";
import type { Scope, Snippet, Variables } from "../../snippets/host.ts";
import { ColumnMatcher } from "../../tables/column-matcher.ts";
import { tableOf } from "../../tables/table-of.ts";
import type { Node } from "../../workflow/graph.ts";
import type { Hosts } from "../hosts.ts";
import type { Lifetime } from "../lifetime.ts";
import { outermostScope, variablesAt } from "../outermost-scope.ts";
import type { Reporter } from "../reporter.ts";
import { FailureElsewhere, RunError, runErrorFrom } from "../run-error.ts";
import type { Streams } from "../streams.ts";
import type { Tally } from "../tally.ts";
import { changedValues } from "./changes.ts";
import { failedRows } from "./failed-rows.ts";
import { type Entry, Iteration, type Limits } from "./iteration.ts";
import { checkUnion, keepRows, numberRows } from "./keep-rows.ts";
import type { LoopStreams } from "./loop-streams.ts";
import { splitEach } from "./split-each.ts";

const DEFAULT_MAX_ITERATIONS = 1_000_000;

interface LoopNeeds {
  readonly hosts: Hosts;
  readonly tally: Tally;
  readonly reporter: Reporter;
  readonly shared: { readonly lifetime: Lifetime };
  readonly parameters: Variables;
  readonly streams: Streams;
}

export interface Ended extends Advanced {
  /** What `condition` said, whether or not the loop goes again. */
  readonly held: boolean;
}

export class Loop implements LoopStartOperator, LoopEndOperator {
  readonly streams: LoopStreams;
  /** The iteration that is under way, or that comes next. */
  current: Iteration | undefined;
  readonly #needs: LoopNeeds;
  readonly #start: Node;
  readonly #end: Node;
  readonly #options: LoopEndProperties;
  readonly #outermost: Scope;
  readonly #output: Snippet | undefined;
  readonly #update: Snippet | undefined;
  readonly #condition: Snippet | undefined;
  #mustBeStorable = false;

  constructor(start: Node, end: Node, needs: LoopNeeds) {
    this.streams = needs.streams.of(end.id);
    this.#needs = needs;
    this.#start = start;
    this.#end = end;
    this.#options = end.properties as LoopEndProperties;
    this.#outermost = outermostScope(
      { number: 1, signal: needs.shared.lifetime.signal, caller: () => ({}) as never },
      needs.parameters,
    );
    this.#output = start.snippets.get("output");
    this.#update = end.snippets.get("update");
    this.#condition = end.snippets.get("condition");
  }

  /** From now on, an iteration fails if it leaves a variable that a store could not keep. */
  requireStorable(): void {
    this.#mustBeStorable = true;
  }

  enter(input: readonly RecordBatch[], outer: Iteration | undefined): Awaitable<Iteration | undefined> {
    return andThen(this.createEntry(tableOf(input), outer), (entry) => {
      const isEmpty = (entry.parts?.count ?? entry.table.numRows) === 0;
      if (isEmpty) this.#needs.tally.countRun(this.#start.id);
      return (this.current = isEmpty ? undefined : new Iteration(entry, 0));
    });
  }

  /** Fresh variables, with `initialization` run on them. */
  createEntry(table: Table, outer: Iteration | undefined): Awaitable<Entry> {
    const { id, language, snippets } = this.#start;
    const initialization = snippets.get("initialization");
    return andThen(this.#bind<LoopStartProperties>(this.#start, outer), ({ each, freshTable }) =>
      andThen(outer?.scope(language, this.#outermost) ?? this.#outermost, (scope) => {
        const parts =
          each && splitEach(each, table, (message) => this.#needs.reporter.warn({ operator: id, message }));
        const namespace = this.#needs.hosts.get(language).createNamespace(table, scope, { freshTable });
        const entry = {
          loop: id,
          table,
          namespace,
          outer,
          parts,
          columns: new ColumnMatcher(this.#options.schema),
        };
        this.#needs.tally.enterLoop(id, namespace);
        if (parts) namespace.assign(parts.variables(0));
        const limits = andThen(initialization && namespace.initialize(initialization), () =>
          this.#bind<Limits>(this.#end, new Iteration(entry, 0)),
        );
        return andThen(limits, (bound) => ({ ...entry, limits: bound }));
      }),
    );
  }

  output(state: Iteration): Awaitable<readonly RecordBatch[]> {
    const { entry, iteration } = state;
    this.begin(state);
    return this.#output ? entry.namespace.output(this.#output) : (entry.parts?.rows(iteration) ?? []);
  }

  /** Counts the iteration, and sets what `each` sets. */
  begin(state: Iteration): void {
    const {
      tally,
      reporter: { events },
    } = this.#needs;
    const { entry, iteration } = (this.current = state);
    const { loop, parts, namespace } = entry;
    tally.countRun(loop);
    tally.countIteration(loop);
    if (parts) namespace.assign(parts.variables(iteration));
    if (events.observed) events.next({ type: "iterationStarted", ...state.place(), ...this.#totalOf(entry) });
  }

  advance(state: Iteration, input: readonly RecordBatch[]): Awaitable<Ended> {
    checkUnion(input, this.#options);
    return andThen(this.#endIteration(state, input, state.skipped), (ended) => {
      this.streams.ended(state.iteration, () => numberRows(input, state.iteration, this.#options));
      return ended;
    });
  }

  /** A lane has finished an iteration, which a reader may want ahead of its turn. */
  finished(iteration: number, input: readonly RecordBatch[]): void {
    this.streams.finished(iteration, () => numberRows(input, iteration, this.#options));
  }

  skip(state: Iteration, given: readonly RecordBatch[], cause: Failure): Awaitable<Ended> {
    const { loop, iteration, skipped, entry } = state;
    const error = runErrorFrom(cause);
    if (skipped >= (entry.limits?.maxFailures ?? Infinity)) {
      const reason = `${error.reason}; ${JSON.stringify(loop)} has skipped ${skipped}, which is its maxFailures`;
      throw fatal(new FailureElsewhere(new RunError(reason, error, { cause: error.cause })));
    }
    const failure = {
      iteration,
      operator: error.operator ?? loop,
      message: error.reason,
      attempts: error.attempts,
    };
    this.#needs.tally.countFailure(loop, failure);
    this.#needs.reporter.events.next({ type: "iterationSkipped", ...state.place(), ...failure });
    return andThen(this.#endIteration(state, [], skipped + 1), (ended) => ({
      ...ended,
      failed: failedRows(given, failure),
    }));
  }

  /** The most iterations that this entry may have. */
  capOf({ table, limits }: Entry): number {
    const { maxIterations = Math.max(DEFAULT_MAX_ITERATIONS, table.numRows) } = limits ?? {};
    return maxIterations ?? Infinity;
  }

  #endIteration(state: Iteration, input: readonly RecordBatch[], skipped: number): Awaitable<Ended> {
    const { entry, iteration, changes } = state;
    const { resultAs, collect } = this.#options;
    const {
      tally,
      reporter: { events },
    } = this.#needs;
    tally.countRun(this.#end.id);
    const kept = collect === "all" ? keepRows(input, state, this.#options) : undefined;

    if (changes.size > 0) entry.namespace.assign(changedValues(changes));
    const result = resultAs === undefined ? undefined : { name: resultAs, table: tableOf(input) };
    const holds = entry.namespace.advance({
      update: this.#update,
      condition: this.#condition,
      result,
      mustBeStorable: this.#mustBeStorable,
    });
    return andThen(holds, (held) => {
      const again =
        held && iteration + 1 < (entry.parts?.count ?? Infinity) && this.#isBelowCap(entry, iteration + 1);
      const rows = kept ?? (again || collect === "none" ? [] : keepRows(input, state, this.#options));
      if (events.observed) events.next({ type: "iterationEnded", ...state.place(), again });
      this.current = again ? new Iteration(entry, iteration + 1, undefined, skipped) : undefined;
      return { rows, next: this.current, held };
    });
  }

  #isBelowCap(entry: Entry, done: number): boolean {
    if (done < this.capOf(entry)) return true;
    if (this.#options.onMaxIterations === "fail") {
      throw new Error(
        `the loop asks for another iteration after ${done}, which is its maxIterations; ` +
          `if it is meant to, raise that, or set it to null for no cap`,
      );
    }
    const message = `the loop was stopped after ${done} iterations, which is its maxIterations`;
    this.#needs.reporter.warn({ operator: this.#end.id, message });
    return false;
  }

  /** With `each` or with no snippet of its own, a loop knows how many iterations it has at most. */
  #totalOf(entry: Entry): { total?: number } {
    const written = { ...this.#start.written, ...this.#end.written };
    const isRowByRow = ["initialization", "update", "condition"].every((name) => written[name] === undefined);
    const total = entry.parts?.count ?? (isRowByRow ? entry.table.numRows : undefined);
    return total === undefined ? {} : { total: Math.min(total, this.capOf(entry)) };
  }

  #bind<T>({ properties, bind, variableNames }: Node, state: Iteration | undefined): Awaitable<T> {
    return (
      bind ? andThen(variablesAt(state, this.#needs.parameters, variableNames), bind) : properties
    ) as Awaitable<T>;
  }
}
