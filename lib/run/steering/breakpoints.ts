// Where a run pauses by itself. A breakpoint is a gate that asks for a pause, and opens when the run goes on.
import { andThen, type Awaitable } from "../../../actors/awaitable.ts";
import type { Wait } from "../../../actors/schedule.ts";
import type { Snippet } from "../../snippets/host.ts";
import { isRecord } from "../../validation/is-record.ts";
import { suggest } from "../../validation/nearest.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";
import type { Hosts } from "../hosts.ts";
import type { Iteration } from "../loops/iteration.ts";
import type { RunError } from "../run-error.ts";

export type Breakpoint =
  /** Each time this operator is about to run. */
  | { readonly before: string }
  /** Before each iteration for which this expression, in the loop's language, holds. */
  | { readonly loop: string; readonly when: string }
  /** On a failure that is not retried, before the run ends or skips. */
  | { readonly onFailure: true };

/** Breakpoints that have been checked, as plain data. */
export interface Stops {
  readonly before: ReadonlySet<string>;
  readonly conditions: readonly Snippet[];
  readonly onFailure: boolean;
}

export class Breakpoints {
  stops: Stops = { before: new Set(), conditions: [], onFailure: false };
  /** For lanes that are elsewhere. */
  onChange: ((stops: Stops) => void) | undefined;

  /** `breakFor` pauses the run, and settles when it goes on. */
  constructor(readonly breakFor: (reason: string) => Promise<void>) {}

  get isEmpty(): boolean {
    return this.stops.before.size + this.stops.conditions.length === 0;
  }

  /** Replaces them all, or throws and replaces none. */
  async set(given: readonly Breakpoint[], graph: Graph, hosts: Hosts): Promise<void> {
    const refused = given.flatMap((each) => problemOf(each, graph) ?? []);
    if (refused.length > 0)
      throw new WorkflowError(refused.map((problem) => ({ message: `breakpoint: ${problem}` })));
    const conditions = given.flatMap((each) => ("when" in each ? conditionOf(each, graph) : []));
    const problems = conditions.length > 0 ? await hosts.compile(conditions) : [];
    if (problems.length > 0) throw new WorkflowError(problems);
    const before = new Set(given.flatMap((each) => ("before" in each ? each.before : [])));
    this.stops = { before, conditions, onFailure: given.some((each) => "onFailure" in each) };
    this.onChange?.(this.stops);
  }

  before(operator: string, state: Iteration | undefined): Awaitable<Wait | undefined> {
    if (this.stops.before.has(operator)) return this.#break(`before ${JSON.stringify(operator)}`);
    const conditions = this.stops.conditions.filter((each) => each.operator === operator);
    if (!state || conditions.length === 0) return undefined;
    return andThen(firstThatHolds(conditions, state), (reason) => (reason ? this.#break(reason) : undefined));
  }

  failed(error: () => RunError): Wait | undefined {
    return this.stops.onFailure ? this.#break(error().message) : undefined;
  }

  #break(reason: string): Wait {
    return { reason: "breakpoint", until: this.breakFor(reason) };
  }
}

async function firstThatHolds(
  conditions: readonly Snippet[],
  { entry, iteration }: Iteration,
): Promise<string | undefined> {
  if (entry.parts) entry.namespace.assign(entry.parts.variables(iteration));
  for (const condition of conditions) {
    const named = `${String(condition.source)} in ${JSON.stringify(entry.loop)}`;
    try {
      if (await entry.namespace.holds(condition)) return `${named} holds`;
    } catch (error) {
      // A slip in a breakpoint must neither end the run nor let it pass.
      return `${named} failed: ${(error as Error).message}`;
    }
  }
  return undefined;
}

function conditionOf({ loop, when }: { loop: string; when: string }, { nodes }: Graph): Snippet {
  const { language } = lookUp(nodes, loop);
  return { operator: loop, name: "when", language, kind: "expression", ofLoop: true, source: when };
}

function problemOf(given: unknown, graph: Graph): string | undefined {
  const { before, loop, when, onFailure } = isRecord(given) ? given : ({} as Record<string, unknown>);
  if (onFailure === true) return undefined;
  const id = typeof when === "string" ? loop : before;
  if (typeof id !== "string")
    return "expected { before: ID }, { loop: ID, when: TEXT } or { onFailure: true }";
  const [noun, known] = id === loop ? ["Loop Start", graph.ends] : ["operator", graph.nodes];
  return known.has(id) ? undefined : `there is no ${noun} ${JSON.stringify(id)}${suggest(id, known.keys())}`;
}
