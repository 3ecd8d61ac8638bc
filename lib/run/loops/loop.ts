// What a loop means: the four snippets, `each`, and Loop End's options. How its state travels is the kernel's job.
import type { RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import { errandsApart } from "../../../actors/errands.ts";
import { RefusedRows } from "../../../actors/refused-rows.ts";
import type {
  Advanced,
  Errands,
  Failure,
  LoopEndOperator,
  LoopStartOperator,
} from "../../../actors/operator.ts";
import { type FileLedger, noteIterationEnd } from "../../files/file-ledger.ts";
import type { LoopEndProperties } from "../../operators/loop-end.ts";
import type { LoopStartProperties } from "../../operators/loop-start.ts";
import type { Caller } from "../../snippets/caller.ts";
import type { Snippet, Variables } from "../../snippets/host.ts";
import { ColumnMatcher } from "../../tables/column-matcher.ts";
import { tableOf } from "../../tables/table-of.ts";
import type { Node } from "../../workflow/graph.ts";
import { callerAt } from "../attempts/caller.ts";
import { Site, type SiteNeeds } from "../attempts/site.ts";
import type { Hosts } from "../hosts.ts";
import type { Lifetime } from "../lifetime.ts";
import { variablesAt } from "../outermost-scope.ts";
import { type RunError, runErrorFrom } from "../run-error.ts";
import type { Streams } from "../streams.ts";
import type { LoopFailure, Tally } from "../tally.ts";
import { changedValues } from "./changes.ts";
import { failedRows } from "./failed-rows.ts";
import { type Entry, Iteration, type Limits } from "./iteration.ts";
import { checkRows, checkUnion, keepRows, numberRows } from "./keep-rows.ts";
import { LoopProgress } from "./loop-progress.ts";
import type { LoopStreams } from "./loop-streams.ts";
import { Outermost } from "./outermost.ts";
import { hasOnlyFailed, requireSomeSuccess, requireSkipsLeft } from "./skip-limits.ts";
import { splitEach } from "./split-each.ts";

const DEFAULT_MAX_ITERATIONS = 1_000_000;

interface LoopNeeds extends SiteNeeds {
  readonly hosts: Hosts;
  readonly files: FileLedger;
  readonly tally: Tally;
  readonly shared: { readonly lifetime: Lifetime };
  readonly parameters: Variables;
  readonly streams: Streams;
}

export interface Ended extends Advanced {
  /** What `condition` said, whether or not the loop goes again. */
  readonly held: boolean;
}

export interface Handover {
  readonly outermost: Outermost;
  readonly current: Iteration | undefined;
}

export class Loop implements LoopStartOperator, LoopEndOperator {
  readonly streams: LoopStreams;
  readonly progress: LoopProgress = new LoopProgress(() => this.current);
  /** The iteration that is under way, or that comes next. */
  current: Iteration | undefined;
  readonly #needs: LoopNeeds;
  readonly #start: Node;
  readonly #end: Node;
  readonly #options: LoopEndProperties;
  readonly #output: Snippet | undefined;
  readonly #update: Snippet | undefined;
  readonly #condition: Snippet | undefined;
  #outermost: Outermost;
  #mustBeStorable = false;
  #errands: Errands | undefined;
  /** Where its own snippets are at work. */
  #at: { readonly node: Node; readonly state: Iteration | undefined; site?: Site } | undefined;

  constructor(start: Node, end: Node, needs: LoopNeeds) {
    this.streams = needs.streams.of(end.id);
    this.#needs = needs;
    this.#start = start;
    this.#end = end;
    this.#options = end.properties as LoopEndProperties;
    this.#outermost = new Outermost(needs.shared.lifetime.signal, needs.parameters);
    this.#outermost.caller = () => this.#caller();
    this.#output = start.snippets.get("output");
    this.#update = end.snippets.get("update");
    this.#condition = end.snippets.get("condition");
  }

  /** From now on, an iteration fails if it leaves a variable that a store could not keep. */
  requireStorable(): void {
    this.#mustBeStorable = true;
  }

  /** It has skipped every iteration so far, and may yet fail for that. No commit is to make those skips final. */
  get hasOnlyFailed(): boolean {
    return this.current !== undefined && this.current.iteration > 0 && hasOnlyFailed(this.current);
  }

  /** For a lane whose iteration parks in memory. What it gives holds on to nothing of that lane. */
  handOver(): Handover {
    this.#outermost.caller = undefined;
    return { outermost: this.#outermost, current: this.current };
  }

  takeOver({ outermost, current }: Handover): void {
    outermost.caller = this.#outermost.caller;
    this.#outermost = outermost;
    this.current = current;
  }

  attend(errands: Errands): void {
    this.#errands = errands;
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
    this.#at = { node: this.#start, state: outer };
    const initialization = snippets.get("initialization");
    return andThen(this.#bind<LoopStartProperties>(this.#start, outer), ({ each, freshTable }) =>
      andThen(outer?.scope(language, this.#outermost.scope) ?? this.#outermost.scope, (scope) => {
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
        const limits = andThen(
          initialization && namespace.initialize(initialization, this.#mustBeStorable),
          () => this.#bind<Limits>(this.#end, new Iteration(entry, 0)),
        );
        return andThen(limits, (bound) => {
          if (!outer) this.progress.total = this.#totalOf({ ...entry, limits: bound }).total;
          return { ...entry, limits: bound };
        });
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
    this.#at = { node: this.#start, state };
    tally.countRun(loop);
    tally.countIteration(loop);
    if (parts) namespace.assign(parts.variables(iteration));
    if (events.observed) events.next({ type: "iterationStarted", ...state.place(), ...this.#totalOf(entry) });
  }

  advance(state: Iteration, input: readonly RecordBatch[]): Awaitable<Ended> {
    let kept: readonly RecordBatch[] | undefined;
    try {
      checkUnion(input, this.#options);
      kept = this.#options.collect === "all" ? keepRows(input, state, this.#options) : undefined;
    } catch (error) {
      throw this.#options.onError === "skip" ? new RefusedRows(state.loop, error as Error) : error;
    }
    return andThen(this.#endIteration(state, input, kept, state.skipped), (ended) => {
      this.streams.ended(
        state.iteration,
        () => numberRows(input, state.iteration, this.#options),
        state.entry.outer?.path(),
      );
      return ended;
    });
  }

  /** For a loop that skips: why `advance` would refuse these rows, if it would. */
  refusal(state: Iteration, input: readonly RecordBatch[]): RunError | undefined {
    try {
      checkUnion(input, this.#options);
      if (this.#options.collect === "all") checkRows(input, state, this.#options);
    } catch (cause) {
      return runErrorFrom({ cause, operator: this.#end.id, state });
    }
  }

  /** A lane has finished an iteration, which a reader may want ahead of its turn. One that is skipped has no rows. */
  finished(iteration: number, input: readonly RecordBatch[] | undefined): void {
    this.progress.finish(iteration, input === undefined);
    if (input)
      this.streams.finished(
        iteration,
        () => numberRows(input, iteration, this.#options),
        this.current?.entry.outer?.path(),
      );
  }

  skip(state: Iteration, given: readonly RecordBatch[], cause: Failure): Awaitable<Ended> {
    const { loop, iteration, skipped, entry } = state;
    const error = runErrorFrom(cause);
    requireSkipsLeft(state, error);
    requireSomeSuccess(state, error, iteration + 1 === entry.parts?.count);
    const failure = loopFailureOf(loop, iteration, error);
    this.#needs.tally.countFailure(loop, failure);
    this.#needs.reporter.events.next({ type: "iterationSkipped", ...state.place(), ...failure });
    return andThen(this.#endIteration(state, [], [], skipped + 1), (ended) => {
      requireSomeSuccess(state, error, !ended.next);
      return { ...ended, failed: failedRows(given, failure) };
    });
  }

  /** The most iterations that this entry may have. */
  capOf({ table, limits }: Entry): number {
    const { maxIterations = Math.max(DEFAULT_MAX_ITERATIONS, table.numRows) } = limits ?? {};
    return maxIterations ?? Infinity;
  }

  #endIteration(
    state: Iteration,
    input: readonly RecordBatch[],
    kept: readonly RecordBatch[] | undefined,
    skipped: number,
  ): Awaitable<Ended> {
    const { entry, iteration, changes } = state;
    const { resultAs, collect } = this.#options;
    const {
      tally,
      reporter: { events },
    } = this.#needs;
    tally.countRun(this.#end.id);
    this.#at = { node: this.#end, state };
    this.progress.end(iteration, skipped);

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
      if (!again) entry.namespace.end?.();
      const rows = kept ?? (again || collect === "none" ? [] : keepRows(input, state, this.#options));
      if (events.observed) events.next({ type: "iterationEnded", ...state.place(), again });
      this.current = again ? new Iteration(entry, iteration + 1, undefined, skipped) : undefined;
      const ended = { rows, next: this.current, held };
      const end = { isSkipped: skipped > state.skipped, endsNest: !again && !entry.outer };
      return andThen(noteIterationEnd(this.#needs.files, state, end), () => ended);
    });
  }

  #caller(): Caller {
    const at = this.#at!;
    const { shared, clock } = this.#needs;
    const attempt = {
      number: 1,
      signal: shared.lifetime.signal,
      errands: (this.#errands ??= errandsApart(clock)),
    };
    return callerAt((at.site ??= new Site(this.#needs, at.node.id, at.state, attempt, false)), undefined);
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

export function loopFailureOf(loop: string, iteration: number, error: RunError): LoopFailure {
  return { iteration, operator: error.operator ?? loop, message: error.reason, attempts: error.attempts };
}
