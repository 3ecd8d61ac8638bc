// One run's part on a thread: ordinary lanes, with snippet hosts of their own.
import { setImmediate as nextTurn } from "node:timers/promises";
import { restoreVariables, saveForShow } from "../../snippets/javascript/saved-variables.ts";
import { tableOf } from "../../tables/table-of.ts";
import { lookUp } from "../../workflow/graph.ts";
import { Assembly } from "../../run/assembly.ts";
import type { RunEvent } from "../../run/events.ts";
import { Hosts } from "../../run/hosts.ts";
import { LocalLane } from "../local-lane.ts";
import { mapValues, packError, type PackedResult, packResult, unpack } from "../packed-result.ts";
import { Lifetime } from "../../run/lifetime.ts";
import { Iteration } from "../../run/loops/iteration.ts";
import { prepare } from "../../run/prepare.ts";
import { Reporter } from "../../run/reporter.ts";
import { RunError, runErrorFrom } from "../../run/run-error.ts";
import { type CallMessage, Calls } from "./calls.ts";
import type { OfRun, OfThread, Opening, PackedJob } from "./thread-messages.ts";

/** The others would cost a message for every operator that runs. */
const TOLD = new Set<RunEvent["type"]>([
  "warning",
  "attemptStarted",
  "attemptEnded",
  "retrying",
  "waiting",
  "iterationSkipped",
]);

export class ServedRun implements OfThread {
  readonly calls: Calls<OfRun>;
  readonly #lifetime = new Lifetime();
  readonly #reporter = new Reporter();
  /** By loop. Its lanes here share what operators set up. */
  readonly #assemblies = new Map<string, Promise<Assembly>>();
  readonly #lanes = new Map<number, Promise<{ readonly lane: LocalLane; readonly around: Assembly }>>();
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

  open(number: number, opening: Opening): void {
    const opened = this.#open(number, opening).catch((cause: unknown) => {
      throw runErrorFrom({ cause });
    });
    // Its first job reports the failure.
    opened.catch(() => {});
    this.#lanes.set(number, opened);
  }

  async run(number: number, { rows, variables, ...job }: PackedJob): Promise<PackedResult> {
    // A lane that opens runs the outer loops' `initialization`, which moves the generators until it is restored.
    await Promise.allSettled(this.#lanes.values());
    const lane = await this.#lane(number);
    const result = await lane.run({ ...job, rows: unpack(rows), variables: restoreVariables(variables) });
    // A rejection that the body left floating ends the thread now, before its result counts.
    await nextTurn();
    return packResult(result);
  }

  async check(number: number): Promise<number> {
    return (await this.#lane(number)).check?.() ?? 0;
  }

  async pause(number: number): Promise<void> {
    return (await this.#lane(number)).pause();
  }

  async resume(number: number): Promise<void> {
    (await this.#lane(number)).resume();
  }

  async close(number: number): Promise<void> {
    const opened = await this.#lanes.get(number)?.catch(() => {});
    await opened?.lane.close();
    opened?.around.tally.clear();
    // Only now, so that `end` waits for a lane that is still removing its drafts.
    this.#lanes.delete(number);
  }

  async end(): Promise<void> {
    this.calls.break(new Error("the run is over"));
    const closing = [...this.#lanes.keys()].map((number) => this.close(number));
    await Promise.allSettled([this.#lifetime.end(), ...closing, this.#hosts?.close()]);
  }

  async #lane(number: number): Promise<LocalLane> {
    return (await lookUp(this.#lanes, number)).lane;
  }

  async #open(number: number, opening: Opening): Promise<{ lane: LocalLane; around: Assembly }> {
    const { loop, sides } = opening;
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
    const setup = { loop, number, sides: mapValues(sides, unpack), outer };
    return {
      lane: new LocalLane(around, setup, { seeded: opening.seeded }),
      around,
    };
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
