// Lanes that run on worker threads: the run's end of them.
import { saveVariables } from "../../snippets/javascript/saved-variables.ts";
import { saveNamespace } from "../../snippets/save-namespace.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";
import { nodesIn } from "../../workflow/loop-body.ts";
import type { Assembly } from "../../run/assembly.ts";
import { printToStandardError } from "../../run/hosts.ts";
import { changedValues } from "../../run/loops/changes.ts";
import type { Iteration } from "../../run/loops/iteration.ts";
import type { RunOptions } from "../../run/options.ts";
import { serveChannel } from "../channel/serve-channel.ts";
import type { LaneInput, LaneResult, Lanes, OpenLanes } from "../lane.ts";
import { foreignCode } from "../module/foreign-code.ts";
import { sendWorkflow } from "../module/send-workflow.ts";
import { mapValues, unpackResult } from "../packed-result.ts";
import { LaneThread } from "./lane-thread.ts";
import { IS_LANE_THREAD, type Opening, type PackedIteration, share } from "./thread-messages.ts";

export function threadLanes(assembly: Assembly, options: RunOptions): OpenLanes {
  const { graph, plan, reporter, lifetime, breakpoints, hasJournal } = assembly;
  const { threads: count = 1, python, directory, print = printToStandardError } = options;
  if (options.module !== undefined && IS_LANE_THREAD in globalThis) {
    const message = `the "module" starts a run as it is imported, and every thread imports it; start the run from another file`;
    throw new WorkflowError([{ message }]);
  }
  const parameters = saveVariables(assembly.parameters);
  const threads: LaneThread[] = [];
  let entries = 0;
  lifetime.atEnd(() => Promise.all(threads.map((thread) => thread.giveBack())));
  if (breakpoints)
    breakpoints.onChange = (stops) => threads.forEach(({ calls }) => calls.send("stopAt", stops));

  function newThread(): LaneThread {
    const run = serveChannel(assembly, print, { wake: (number) => thread.calls.send("wake", number) });
    const thread = new LaneThread(
      { ...run, foreignCode: (loop) => foreignCode(nodesIn(graph, loop), options) },
      (message) => reporter.warn({ message }),
    );
    if (breakpoints) thread.calls.send("stopAt", breakpoints.stops);
    return thread;
  }

  const shared: Threads = {
    count,
    callsTo(number) {
      lifetime.signal.throwIfAborted();
      return (threads[number] ??= newThread()).calls;
    },
    isObserved: () => reporter.events.observed,
  };
  return async ({ sides, outer, ...setup }) =>
    new ThreadLanes(entries++, shared, {
      setup,
      workflow: sendWorkflow(graph, setup.loop, options),
      hasJournal,
      options: { mode: plan.mode, python, directory },
      parameters,
      sides: mapValues(sides, share),
      around: outer ? await packAround(graph, outer) : [],
    });
}

/** A run's threads, which start when they are first needed. */
interface Threads {
  readonly count: number;
  callsTo(thread: number): Calls;
  isObserved(): boolean;
}

type Calls = LaneThread["calls"];

/** A thread that has been given the entry. */
interface Place {
  readonly calls: Calls;
  running: number;
  /** It has given a result since it was last checked. */
  isUnchecked: boolean;
}

class ThreadLanes implements Lanes {
  readonly check: Lanes["check"];
  readonly #entry: number;
  readonly #opening: Opening;
  readonly #threads: Threads;
  readonly #places: Place[] = [];
  /** Where each iteration is that has parked with no store. */
  readonly #holders = new Map<number, Place>();

  constructor(entry: number, threads: Threads, opening: Opening) {
    this.#entry = entry;
    this.#threads = threads;
    this.#opening = opening;
    if (opening.around.length + opening.setup.seeded.length > 0) this.check = () => this.#check();
  }

  async run({ iteration, rows, variables, from }: LaneInput): Promise<LaneResult> {
    const place = this.#holders.get(iteration) ?? this.#leastBusy();
    const input = {
      iteration,
      from,
      rows: share(rows),
      variables: saveVariables(variables),
      isObserved: this.#threads.isObserved(),
    };
    this.#holders.delete(iteration);
    place.running += 1;
    const result = await place.calls.call("run", this.#entry, input).finally(() => (place.running -= 1));
    place.isUnchecked = true;
    if (result.status === "parked" && result.saved === undefined) this.#holders.set(iteration, place);
    return unpackResult(result);
  }

  async pause(): Promise<void> {
    // A failure is for an iteration to report.
    await Promise.allSettled(this.#places.map(({ calls }) => calls.call("pause", this.#entry)));
  }

  resume(): void {
    for (const { calls } of this.#places) calls.send("resume", this.#entry);
  }

  cancelAfter(iteration: number): void {
    for (const { calls } of this.#places) calls.send("cancelAfter", this.#entry, iteration);
  }

  /** It does not wait for the threads, which may be stuck in a snippet. */
  async close(): Promise<void> {
    for (const { calls } of this.#places.splice(0)) calls.send("close", this.#entry);
  }

  #leastBusy(): Place {
    const least = this.#places.toSorted((a, b) => a.running - b.running)[0];
    if (least && (least.running === 0 || this.#places.length === this.#threads.count)) return least;
    const place = { calls: this.#threads.callsTo(this.#places.length), running: 0, isUnchecked: false };
    place.calls.send("open", this.#entry, this.#opening);
    this.#places.push(place);
    return place;
  }

  async #check(): Promise<number> {
    const unchecked = this.#places.filter(({ isUnchecked }) => isUnchecked);
    for (const place of unchecked) place.isUnchecked = false;
    return Math.max(
      0,
      ...(await Promise.all(unchecked.map(({ calls }) => calls.call("check", this.#entry)))),
    );
  }
}

async function packAround(
  graph: Graph,
  { entry, iteration, changes }: Iteration,
): Promise<PackedIteration[]> {
  const { loop, table, namespace, outer } = entry;
  // Only `initialization` can reach the table from there.
  const reachable = typeof lookUp(graph.nodes, loop).written["initialization"] === "string";
  const packed = {
    loop,
    iteration,
    table: share(reachable ? table.batches : []),
    variables: await saveNamespace(namespace, loop),
    changes: saveVariables(changedValues(changes)),
  };
  return [...(outer ? await packAround(graph, outer) : []), packed];
}
