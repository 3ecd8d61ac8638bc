// What a loop means: the four snippets, `each`, and Loop End's options. How its state travels is the kernel's job.
import type { RecordBatch, Table } from "apache-arrow";
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { LoopEndOperator, LoopStartOperator } from "../../../actors/operator.ts";
import type { Snippet } from "../../snippets/host.ts";
import { ColumnMatcher } from "../../tables/column-matcher.ts";
import { tableOf } from "../../tables/table-of.ts";
import type { Node } from "../../workflow/graph.ts";
import { changedValues } from "./changes.ts";
import { type Entry, Iteration } from "./iteration.ts";
import { checkUnion, keepRows } from "./keep-rows.ts";
import type { LoopEndProperties } from "../../operators/loop-end.ts";
import type { LoopStartProperties } from "../../operators/loop-start.ts";
import { splitEach } from "./split-each.ts";
import type { Hosts } from "../hosts.ts";
import type { Reporter } from "../reporter.ts";
import type { Tally } from "../tally.ts";

const DEFAULT_MAX_ITERATIONS = 1_000_000;

type Advanced = Awaited<ReturnType<LoopEndOperator["advance"]>>;

export class Loop implements LoopStartOperator, LoopEndOperator {
  readonly #hosts: Hosts;
  readonly #tally: Tally;
  readonly #events: Reporter["events"];
  readonly #start: Node;
  readonly #end: Node;
  readonly #each: LoopStartProperties["each"];
  readonly #options: LoopEndProperties;
  readonly #output: Snippet | undefined;
  readonly #update: Snippet | undefined;
  readonly #condition: Snippet | undefined;
  #mustBeStorable = false;

  constructor(
    start: Node,
    end: Node,
    { hosts, tally, reporter }: { hosts: Hosts; tally: Tally; reporter: Reporter },
  ) {
    this.#hosts = hosts;
    this.#tally = tally;
    this.#events = reporter.events;
    this.#start = start;
    this.#end = end;
    this.#each = (start.properties as LoopStartProperties).each;
    this.#options = end.properties as LoopEndProperties;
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
      if ((entry.parts?.count ?? entry.table.numRows) > 0) return new Iteration(entry, 0);
      this.#tally.countRun(this.#start.id);
      return undefined;
    });
  }

  /** Fresh variables, with `initialization` run on them. */
  createEntry(table: Table, outer: Iteration | undefined): Awaitable<Entry> {
    const { id, language, snippets } = this.#start;
    const parts = this.#each && splitEach(this.#each, table);
    return andThen(outer?.scope(language) ?? [], (scope) => {
      const namespace = this.#hosts.get(language).createNamespace(table, scope);
      const columns = new ColumnMatcher(this.#options.schema);
      const initialization = snippets.get("initialization");
      this.#tally.enterLoop(id, namespace);
      if (parts) namespace.assign(parts.variables(0));
      const entry = { loop: id, table, namespace, outer, parts, columns };
      return andThen(initialization && namespace.initialize(initialization), () => entry);
    });
  }

  output(state: Iteration): Awaitable<readonly RecordBatch[]> {
    const { entry, iteration } = state;
    this.begin(state);
    return this.#output ? entry.namespace.output(this.#output) : (entry.parts?.rows(iteration) ?? []);
  }

  /** Counts the iteration, and sets what `each` sets. */
  begin({ entry, iteration }: Iteration): void {
    this.#tally.countRun(entry.loop);
    this.#tally.countIteration(entry.loop);
    if (entry.parts) entry.namespace.assign(entry.parts.variables(iteration));
    if (this.#events.observed) this.#events.next({ type: "iterationStarted", loop: entry.loop, iteration });
  }

  advance(state: Iteration, input: readonly RecordBatch[]): Awaitable<Advanced> {
    const { entry, iteration, changes } = state;
    const { resultAs, collect } = this.#options;
    this.#tally.countRun(this.#end.id);
    checkUnion(input, this.#options);
    const kept = collect === "all" ? keepRows(input, state, this.#options) : undefined;

    if (changes.size > 0) entry.namespace.assign(changedValues(changes));
    const result = resultAs === undefined ? undefined : { name: resultAs, table: tableOf(input) };
    const holds = entry.namespace.advance({
      update: this.#update,
      condition: this.#condition,
      result,
      mustBeStorable: this.#mustBeStorable,
    });
    return andThen(holds, (condition) => {
      const again = condition && iteration + 1 < (entry.parts?.count ?? Infinity);
      if (again) this.#checkCap(entry, iteration + 1);
      const rows = kept ?? (again ? [] : keepRows(input, state, this.#options));
      if (this.#events.observed)
        this.#events.next({ type: "iterationEnded", loop: entry.loop, iteration, again });
      return { rows, next: again ? new Iteration(entry, iteration + 1) : undefined };
    });
  }

  /** The most iterations that this entry may have. */
  capOf({ table }: Entry): number {
    const { maxIterations = Math.max(DEFAULT_MAX_ITERATIONS, table.numRows) } = this.#options;
    return maxIterations ?? Infinity;
  }

  #checkCap(entry: Entry, done: number): void {
    if (done < this.capOf(entry)) return;
    throw new Error(
      `the loop asks for another iteration after ${done}, which is its maxIterations; ` +
        `if it is meant to, raise that, or set it to null for no cap`,
    );
  }
}
