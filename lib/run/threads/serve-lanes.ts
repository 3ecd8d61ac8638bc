// The program of a lane thread. It serves one run at a time, with ordinary lanes and snippet hosts of its own.
import { parentPort } from "node:worker_threads";
import { filter, firstValueFrom, Subject } from "rxjs";
import { restoreVariables, saveForShow } from "../../snippets/javascript/saved-variables.ts";
import type { Lane } from "../lanes/lane.ts";
import { LocalLane } from "../lanes/local-lane.ts";
import { Iteration } from "../loops/iteration.ts";
import { Hosts } from "../hosts.ts";
import { prepare } from "../prepare.ts";
import { RunError, runErrorFrom } from "../run-error.ts";
import { tableOf } from "../../tables/table-of.ts";
import { lookUp } from "../../workflow/graph.ts";
import { type FromThread, mapValues, type Open, pack, type ToThread, unpack } from "./thread-messages.ts";
import { Assembly } from "../assembly.ts";
import { Lifetime } from "../lifetime.ts";
import { Reporter } from "../reporter.ts";

function send(message: FromThread, transfer: readonly Uint8Array[] = []): void {
  parentPort?.postMessage(message, [...new Set(transfer.map(({ buffer }) => buffer as ArrayBuffer))]);
}

let notes = 0;

class ServedRun {
  readonly #lifetime = new Lifetime();
  readonly #hosts: Hosts;
  readonly #prepared = new Map<string, ReturnType<typeof prepare>>();
  readonly #lanes = new Map<number, Promise<Lane>>();
  /** The files that are not replaced until the run has noted them. */
  readonly noted = new Subject<ToThread & { type: "noted" }>();

  constructor({ options }: Open) {
    this.#hosts = new Hosts({ ...options, print: (text) => this.#send({ type: "print", text }) });
  }

  open(message: Open): void {
    const lane = this.#open(message);
    // Its first job reports the failure.
    lane.catch(() => {});
    this.#lanes.set(message.lane, lane);
  }

  async run({ lane, iteration, rows, variables }: ToThread & { type: "run" }): Promise<void> {
    try {
      const job = { iteration, rows: unpack(rows), variables: restoreVariables(variables) };
      const done = await (await lookUp(this.#lanes, lane)).run(job);
      const packed = { rows: pack(done.rows), listed: mapValues(done.listed, pack) };
      const shown = mapValues(done.variables, saveForShow);
      this.#send({ type: "done", lane, ...packed, counts: done.counts, variables: shown }, packed.rows);
    } catch (cause) {
      const error = cause instanceof RunError ? cause : runErrorFrom({ cause });
      const { reason, operator, snippet, line, code, iterations } = error;
      this.#send({ type: "failed", lane, reason, place: { operator, snippet, line, code, iterations } });
    }
  }

  async close(number: number): Promise<void> {
    const lane = this.#lanes.get(number);
    await lane?.then((opened) => opened.close()).catch(() => {});
    // Only now, so that `end` waits for a lane that is still removing its drafts.
    this.#lanes.delete(number);
  }

  async end(): Promise<void> {
    this.noted.complete();
    await Promise.allSettled([
      this.#lifetime.end(),
      ...[...this.#lanes.keys()].map((lane) => this.close(lane)),
      this.#hosts.close(),
    ]);
  }

  #send(message: FromThread, transfer?: readonly Uint8Array[]): void {
    if (!this.#lifetime.signal.aborted) send(message, transfer);
  }

  async #open({ lane, loop, workflow, options, sides, around }: Open): Promise<Lane> {
    // One loop after another, so that the second finds the hosts that the first started.
    const earlier = Promise.allSettled(this.#prepared.values());
    if (!this.#prepared.has(loop))
      this.#prepared.set(
        loop,
        earlier.then(() => prepare(workflow, options, this.#hosts)),
      );
    const { graph, plan, parameters } = await lookUp(this.#prepared, loop);
    const assembly = new Assembly({
      graph,
      plan,
      parameters,
      hosts: this.#hosts,
      lifetime: this.#lifetime,
      reporter: new Reporter((warning) => this.#send({ type: "warning", warning })),
      files: {
        directory: options.directory,
        note: async (note) => {
          const id = notes++;
          this.#send({ type: "note", id, note });
          const { error } = await firstValueFrom(this.noted.pipe(filter((noted) => noted.id === id)));
          if (error !== undefined) throw new Error(error);
        },
      },
    });
    let outer: Iteration | undefined;
    for (const { loop: id, iteration, table, variables, changes } of around) {
      const entry = await lookUp(assembly.loops, id).createEntry(tableOf(unpack(table)), outer);
      await entry.namespace.restore(variables);
      entry.namespace.assign(restoreVariables(changes));
      outer = new Iteration(entry, iteration);
    }
    const local = new LocalLane(assembly, { loop, number: lane, sides: mapValues(sides, unpack), outer });
    return { run: (job) => local.run(job), close: () => local.close().then(() => assembly.tally.clear()) };
  }
}

let served: ServedRun | undefined;

parentPort?.on("message", (message: ToThread) => {
  if (message.type === "open") (served ??= new ServedRun(message)).open(message);
  else if (message.type === "run") void served?.run(message);
  else if (message.type === "close") void served?.close(message.lane);
  else if (message.type === "noted") served?.noted.next(message);
  else {
    void Promise.resolve(served?.end()).then(() => send({ type: "ended" }));
    served = undefined;
  }
});
