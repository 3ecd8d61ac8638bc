// One run's part on a thread: ordinary lanes, with snippet hosts of their own.
import { setImmediate as nextTurn } from "node:timers/promises";
import { restoreVariables } from "../../snippets/javascript/saved-variables.ts";
import { tableOf } from "../../tables/table-of.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import { lookUp } from "../../workflow/graph.ts";
import { Assembly } from "../../run/assembly.ts";
import { Hosts } from "../../run/hosts.ts";
import { Lifetime } from "../../run/lifetime.ts";
import { Iteration } from "../../run/loops/iteration.ts";
import { prepare } from "../../run/prepare.ts";
import { runErrorFrom } from "../../run/run-error.ts";
import type { Stops } from "../../run/steering/breakpoints.ts";
import { type CallMessage, Calls } from "../channel/calls.ts";
import { RunElsewhere } from "../channel/run-elsewhere.ts";
import type { Lanes, Parked } from "../lane.ts";
import { openLocalLanes } from "../local-lanes.ts";
import { receiveWorkflow } from "../module/send-workflow.ts";
import { mapValues, type PackedResult, packResult, unpack } from "../packed-result.ts";
import type { OfThread, OfThreadsRun, Opening, PackedInput } from "./thread-messages.ts";

interface OpenEntry {
  readonly lanes: Lanes;
  /** It holds the variables of the loops around. */
  readonly around: Assembly;
  /** By iteration: those that have parked with no store. */
  readonly parked: Map<number, Parked>;
}

export class ServedRun implements OfThread {
  readonly calls: Calls<OfThreadsRun>;
  readonly #run: RunElsewhere;
  readonly #lifetime = new Lifetime();
  /** By loop. Its lanes here share what operators set up. */
  readonly #assemblies = new Map<string, Promise<Assembly>>();
  readonly #entries = new Map<number, Promise<OpenEntry>>();
  /** The languages whose `setup` has run. */
  readonly #setUp = new Set<string>();
  #hosts: Hosts | undefined;
  #stops: Stops | undefined;
  /** Settles once the latest breakpoints hold. */
  #stopsHold: Promise<void> | undefined;

  constructor(post: (message: CallMessage) => void) {
    this.calls = new Calls(post, this);
    this.#run = new RunElsewhere(this.calls);
  }

  open(entry: number, opening: Opening): void {
    const opened = this.#open(opening).catch((cause: unknown) => {
      throw runErrorFrom({ cause });
    });
    // Its first iteration reports the failure.
    opened.catch(() => {});
    this.#entries.set(entry, opened);
  }

  async run(
    entry: number,
    { iteration, rows, variables, from, isObserved }: PackedInput,
  ): Promise<PackedResult> {
    const { lanes, parked } = (await this.#opened(entry)) ?? (await lookUp(this.#entries, entry));
    const input = { iteration, rows: unpack(rows), variables: restoreVariables(variables) };
    this.#run.observe(isObserved);
    const result = await lanes.run({ ...input, from: parked.get(iteration) ?? from });
    parked.delete(iteration);
    // A rejection that the body left floating ends the thread now, before its result counts.
    await nextTurn();
    if (result.status !== "parked" || !result.held) return packResult(result);
    parked.set(iteration, result);
    return { status: "parked", questions: result.questions };
  }

  async check(entry: number): Promise<number> {
    return (await this.#opened(entry))?.lanes.check?.() ?? 0;
  }

  async pause(entry: number): Promise<void> {
    return (await this.#opened(entry))?.lanes.pause();
  }

  async resume(entry: number): Promise<void> {
    (await this.#opened(entry))?.lanes.resume();
  }

  async cancelAfter(entry: number, iteration: number): Promise<void> {
    (await this.#opened(entry))?.lanes.cancelAfter(iteration);
  }

  async close(entry: number): Promise<void> {
    const opened = await this.#opened(entry);
    await opened?.lanes.close();
    opened?.around.tally.clear();
    // Only now, so that `end` waits for a lane that is still removing its drafts.
    this.#entries.delete(entry);
  }

  wake(number: number): void {
    this.#run.wake(number);
  }

  stopAt(stops: Stops): void {
    this.#stops = stops;
    this.#stopsHold = this.#compileStops(stops, this.#stopsHold);
  }

  async end(): Promise<void> {
    this.calls.break(new Error("the run is over"));
    const closing = [...this.#entries.keys()].map((entry) => this.close(entry));
    await Promise.allSettled([this.#lifetime.end(), ...closing, this.#hosts?.close()]);
  }

  async #opened(entry: number): Promise<OpenEntry | undefined> {
    const [opened] = await Promise.all([this.#entries.get(entry)?.catch(() => undefined), this.#stopsHold]);
    return opened;
  }

  /** Only the conditions of the loops that are known here. They have been compiled once, so none is refused. */
  async #compileStops(stops: Stops, earlier: Promise<void> | undefined): Promise<void> {
    const settled = await Promise.allSettled(this.#assemblies.values());
    const graphs = settled.flatMap((each) => (each.status === "fulfilled" ? each.value.graph : []));
    const conditions = stops.conditions.filter(({ operator }) =>
      graphs.some(({ ends }) => ends.has(operator)),
    );
    await Promise.allSettled([earlier, conditions.length > 0 && this.#hosts?.compile(conditions)]);
    this.#run.breakpoints.stops = { ...stops, conditions };
  }

  async #open(opening: Opening): Promise<OpenEntry> {
    const { setup, sides } = opening;
    if (!this.#assemblies.has(setup.loop)) {
      this.#assemblies.set(setup.loop, this.#assemble(opening, [...this.#assemblies.values()]));
      if (this.#stops) this.stopAt(this.#stops);
    }
    const around = (await lookUp(this.#assemblies, setup.loop)).forLane({});
    let outer: Iteration | undefined;
    for (const { loop, iteration, table, variables, changes } of opening.around) {
      const entry = await lookUp(around.loops, loop).createEntry(tableOf(unpack(table)), outer);
      await entry.namespace.restore(variables);
      entry.namespace.assign(restoreVariables(changes));
      outer = new Iteration(entry, iteration);
    }
    this.#run.relay(setup.streamed);
    const lanes = await openLocalLanes(around, { ...setup, sides: mapValues(sides, unpack), outer });
    return { lanes, around, parked: new Map() };
  }

  /** One loop after another, so that the second finds the hosts that the first started. */
  async #assemble(
    { workflow: sent, setup, options, parameters, hasJournal }: Opening,
    earlier: readonly Promise<unknown>[],
  ): Promise<Assembly> {
    const hosts = (this.#hosts ??= new Hosts({
      ...options,
      print: (text) => this.calls.send("print", text),
    }));
    await Promise.allSettled(earlier);
    const workflow = await receiveWorkflow(sent);
    const foreign = sent.module ? await this.calls.call("foreignCode", setup.loop) : [];
    if (foreign.length > 0) throw new WorkflowError(foreign);
    const parts = Object.entries(workflow.setup ?? {}).filter(([language]) => !this.#setUp.has(language));
    for (const [language] of parts) this.#setUp.add(language);
    const prepared = await prepare(
      { ...workflow, setup: Object.fromEntries(parts) },
      { ...options, parameters: restoreVariables(parameters) },
      hosts,
    );
    return new Assembly({
      ...prepared,
      ...this.#run.channel(options.directory),
      hosts,
      lifetime: this.#lifetime,
      hasJournal,
    });
  }
}
