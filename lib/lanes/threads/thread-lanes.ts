// Lanes that run on worker threads: the run's end of them.
import { saveVariables } from "../../snippets/javascript/saved-variables.ts";
import { saveNamespace } from "../../snippets/save-namespace.ts";
import { type Graph, lookUp } from "../../workflow/graph.ts";
import { laneWorkflow } from "../../workflow/lane-workflow.ts";
import type { Assembly } from "../../run/assembly.ts";
import { changedValues } from "../../run/loops/changes.ts";
import type { Iteration } from "../../run/loops/iteration.ts";
import type { RunOptions } from "../../run/options.ts";
import type { LaneInput, LaneResult, Lanes, OpenLanes } from "../lane.ts";
import { mapValues, unpackResult } from "../packed-result.ts";
import { LaneThread } from "./lane-thread.ts";
import { serveThreads } from "./serve-threads.ts";
import { type Opening, type PackedIteration, share } from "./thread-messages.ts";

export function threadLanes(assembly: Assembly, options: RunOptions): OpenLanes {
  const { graph, plan, reporter, lifetime } = assembly;
  const { threads: count = 1, python, directory } = options;
  const run = serveThreads(assembly, options);
  const parameters = saveVariables(assembly.parameters);
  const threads: LaneThread[] = [];
  let entries = 0;
  lifetime.atEnd(() => Promise.all(threads.map((thread) => thread.giveBack())));

  function callsTo(number: number): Calls {
    lifetime.signal.throwIfAborted();
    return (threads[number] ??= new LaneThread(run, (message) => reporter.warn({ message }))).calls;
  }

  return async ({ sides, outer, ...setup }) => {
    const opening: Opening = {
      ...setup,
      workflow: laneWorkflow(graph, setup.loop),
      options: { mode: plan.mode, python, directory },
      parameters,
      sides: mapValues(sides, share),
      around: outer ? await packAround(graph, outer) : [],
    };
    return new ThreadLanes(entries++, opening, count, callsTo);
  };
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
  readonly #count: number;
  readonly #callsTo: (thread: number) => Calls;
  readonly #places: Place[] = [];
  /** Where each iteration is that has parked with no store. */
  readonly #holders = new Map<number, Place>();

  constructor(entry: number, opening: Opening, count: number, callsTo: (thread: number) => Calls) {
    this.#entry = entry;
    this.#opening = opening;
    this.#count = count;
    this.#callsTo = callsTo;
    if (opening.around.length + opening.seeded.length > 0) this.check = () => this.#check();
  }

  async run({ iteration, rows, variables, from }: LaneInput): Promise<LaneResult> {
    const place = this.#holders.get(iteration) ?? this.#leastBusy();
    const input = { iteration, from, rows: share(rows), variables: saveVariables(variables) };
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
    if (least && (least.running === 0 || this.#places.length === this.#count)) return least;
    const place = { calls: this.#callsTo(this.#places.length), running: 0, isUnchecked: false };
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
