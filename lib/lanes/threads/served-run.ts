// One run's part on a thread: ordinary lanes, with snippet hosts of their own.
import { setImmediate as nextTurn } from "node:timers/promises";
import { restoreVariables, saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { tableOf } from "../../tables/table-of.ts";
import { lookUp } from "../../workflow/graph.ts";
import { Assembly } from "../../run/assembly.ts";
import type { RunEvent } from "../../run/events.ts";
import { Hosts } from "../../run/hosts.ts";
import type { Lanes, Parked } from "../lane.ts";
import { openLocalLanes } from "../local-lanes.ts";
import { mapValues, packError, type PackedResult, packResult, unpack } from "../packed-result.ts";
import { Lifetime } from "../../run/lifetime.ts";
import { Iteration } from "../../run/loops/iteration.ts";
import { prepare } from "../../run/prepare.ts";
import { Reporter } from "../../run/reporter.ts";
import { RunError, runErrorFrom } from "../../run/run-error.ts";
import { type CallMessage, Calls } from "./calls.ts";
import type { OfRun, OfThread, Opening, PackedInput } from "./thread-messages.ts";

/** The others would cost a message for every operator that runs. */
const TOLD = new Set<RunEvent["type"]>([
  "warning",
  "attemptStarted",
  "attemptEnded",
  "retrying",
  "waiting",
  "iterationSkipped",
]);

interface OpenEntry {
  readonly lanes: Lanes;
  /** It holds the variables of the loops around. */
  readonly around: Assembly;
  /** By iteration: those that have parked with no store. */
  readonly parked: Map<number, Parked>;
}

export class ServedRun implements OfThread {
  readonly calls: Calls<OfRun>;
  readonly #lifetime = new Lifetime();
  readonly #reporter = new Reporter();
  /** By loop. Its lanes here share what operators set up. */
  readonly #assemblies = new Map<string, Promise<Assembly>>();
  readonly #entries = new Map<number, Promise<OpenEntry>>();
  #hosts: Hosts | undefined;

  constructor(post: (message: CallMessage) => void) {
    this.calls = new Calls(post, this);
    this.#reporter.events.subscribe((event) => {
      if (!TOLD.has(event.type)) return;
      if (event.type !== "attemptEnded" || !(event.error instanceof RunError))
        return this.calls.send("tell", event);
      const { error, ...rest } = event;
      this.calls.send("tell", { ...rest, packedError: packError(error) });
    });
  }

  open(entry: number, opening: Opening): void {
    const opened = this.#open(opening).catch((cause: unknown) => {
      throw runErrorFrom({ cause });
    });
    // Its first iteration reports the failure.
    opened.catch(() => {});
    this.#entries.set(entry, opened);
  }

  async run(entry: number, { iteration, rows, variables, from }: PackedInput): Promise<PackedResult> {
    const { lanes, parked } = await lookUp(this.#entries, entry);
    const input = { iteration, rows: unpack(rows), variables: restoreVariables(variables) };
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

  async end(): Promise<void> {
    this.calls.break(new Error("the run is over"));
    const closing = [...this.#entries.keys()].map((entry) => this.close(entry));
    await Promise.allSettled([this.#lifetime.end(), ...closing, this.#hosts?.close()]);
  }

  #opened(entry: number): Promise<OpenEntry | undefined> | undefined {
    return this.#entries.get(entry)?.catch(() => undefined);
  }

  async #open(opening: Opening): Promise<OpenEntry> {
    const { loop, sides, span, seeded, room, isDurable } = opening;
    if (!this.#assemblies.has(loop))
      this.#assemblies.set(loop, this.#assemble(opening, [...this.#assemblies.values()]));
    const around = (await lookUp(this.#assemblies, loop)).forLane();
    let outer: Iteration | undefined;
    for (const { loop: id, iteration, table, variables, changes } of opening.around) {
      const entry = await lookUp(around.loops, id).createEntry(tableOf(unpack(table)), outer);
      await entry.namespace.restore(variables);
      entry.namespace.assign(restoreVariables(changes));
      outer = new Iteration(entry, iteration);
    }
    const setup = { loop, sides: mapValues(sides, unpack), outer, span, seeded, room, isDurable };
    return { lanes: await openLocalLanes(around, setup), around, parked: new Map() };
  }

  /** One loop after another, so that the second finds the hosts that the first started. */
  async #assemble(
    { workflow, options, parameters }: Opening,
    earlier: readonly Promise<unknown>[],
  ): Promise<Assembly> {
    const { calls } = this;
    const hosts = (this.#hosts ??= new Hosts({ ...options, print: (text) => calls.send("print", text) }));
    await Promise.allSettled(earlier);
    return new Assembly({
      ...(await prepare(workflow, { ...options, parameters: restoreVariables(parameters) }, hosts)),
      hosts,
      lifetime: this.#lifetime,
      reporter: this.#reporter,
      files: { directory: options.directory, note: (note) => calls.call("note", note) },
      ledger: {
        take: (step, call) => calls.call("take", step, call),
        enter: (shares, isCall) =>
          calls.call(
            "enter",
            shares.map((share) => ({ ...share, isCopy: true })),
            isCall,
          ),
        reach: (turn) => calls.call("reach", turn),
        leave: (turn, leaving) => calls.call("leave", turn, leaving),
        countFailure: (step) => calls.call("countFailure", step),
        quiet: () => calls.call("quiet"),
      },
      questions: {
        async ask({ rows, ...question }) {
          const answer = await calls.call("ask", question, saveForShow({ rows }));
          return answer === "park" ? answer : restoreVariables(answer);
        },
      },
    });
  }
}
