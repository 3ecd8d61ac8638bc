// One run, from the workflow as given to its result, and the handle that steers it.
import type { Observable } from "rxjs";
import { type Actors, startActors } from "../../actors/start-actors.ts";
import { Subject } from "../../actors/subject.ts";
import { ReplacedFiles } from "../files/replaced-files.ts";
import { loopsAroundConcurrency } from "../workflow/concurrency.ts";
import { laneOpener } from "./lanes/lane-opener.ts";
import { outlineRegions } from "../workflow/plan/outline-regions.ts";
import { copyVariables } from "../snippets/copy-variables.ts";
import type { Variables } from "../snippets/host.ts";
import { memoryStore } from "./storage/memory-store.ts";
import { suggest } from "../validation/nearest.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { RunEvent, Warning } from "./events.ts";
import { Hosts } from "./hosts.ts";
import type { Instruments } from "./instruments.ts";
import { makeLoops, makeSchedule } from "./make-schedule.ts";
import { isSignal, type RunOptions } from "./options.ts";
import { prepare } from "./prepare.ts";
import { RunError, runErrorFrom } from "./run-error.ts";
import { makeResult, type RunResult } from "./run-result.ts";
import type { Services } from "./services.ts";
import { Steering } from "./steering.ts";
import { Tally } from "./tally.ts";

export interface Execution {
  readonly events$: Observable<RunEvent>;
  /** Rejects with a `WorkflowError`, a `RunError` or an `AbortError`. */
  readonly result: Promise<RunResult>;
  /** Settles once nothing is running any more, or the run is resumed or over. */
  readonly pause: () => Promise<void>;
  /** Runs to the end of an iteration, of the innermost loop or of the one with this Loop Start, and pauses. */
  readonly step: (loop?: string) => Promise<void>;
  readonly resume: () => void;
  readonly cancel: () => void;
  /** The variables of each loop that has been entered, by Loop Start id. */
  readonly variables: () => Promise<Record<string, Variables>>;
}

export function start(workflow: Workflow, options: RunOptions = {}): Execution {
  return launch(workflow, options, {});
}

export function run(workflow: Workflow, options: RunOptions = {}): Promise<RunResult> {
  // A promise of its own, so that a failure which nobody awaits is reported.
  return start(workflow, options).result.then((result) => result);
}

export function launch(workflow: Workflow, options: RunOptions, instruments: Instruments): Execution {
  const events = new Subject<RunEvent>();
  const steering = new Steering(events, options.paused ?? false);
  // Anything else is refused with the other options.
  const signal = isSignal(options.signal) ? options.signal : undefined;
  const ending = new AbortController();
  const cleanUps: (() => unknown)[] = [];
  const warnings = new Map<string, Warning>();
  const replaced = new ReplacedFiles(options.directory, ending.signal);
  const services: Services = {
    hosts: new Hosts(options, { checksPython: true }),
    tally: new Tally(),
    events,
    directory: options.directory,
    signal: ending.signal,
    atEnd: (cleanUp) => void cleanUps.push(cleanUp),
    atPause: (settle) => steering.atPause(settle),
    warn(warning) {
      const key = JSON.stringify(warning);
      if (warnings.has(key) || warnings.size === MAX_WARNINGS) return;
      warnings.set(key, warning);
      events.next({ type: "warning", ...warning });
    },
  };
  let actors: Actors | undefined;
  let abortError: Error | undefined;
  let interrupt: (error: Error) => void;
  const interrupted = new Promise<never>((_, reject) => (interrupt = reject));
  interrupted.catch(() => {});

  function cancel(): void {
    abortError ??= Object.assign(new DOMException("The run was cancelled", "AbortError"), {
      cause: signal?.reason as unknown,
    });
    actors?.tell({ type: "cancel" });
    interrupt(abortError);
  }

  async function execute(): Promise<RunResult> {
    if (abortError) throw abortError;
    const { graph, plan } = await Promise.race([interrupted, prepare(workflow, options, services.hosts)]);
    const loops = makeLoops(graph, services);
    // A thread gets their variables as a resumed run would, and so under the same rules.
    if ((options.threads ?? 1) > 1)
      for (const id of loopsAroundConcurrency(graph)) loops.get(id)?.requireStorable();
    const setting = { graph, plan, services, instruments, inspect: options.inspect };
    const schedule = makeSchedule(outlineRegions(graph, plan), setting, loops, laneOpener(setting, options));
    const store = await (options.store ?? memoryStore).open({ graph, plan, schedule, services, loops });
    services.atEnd(() => store.close());
    // A run that can be resumed does not write its files again, so they must stay.
    if (!store.committer) services.noteOutput = (path) => replaced.note(path);
    if (abortError) throw abortError;

    instruments.planned?.(plan, services);
    instruments.scheduled?.(schedule, "");
    events.next({ type: "started" });
    if (abortError) throw abortError;
    actors = startActors(schedule, {
      storeFor: (actor) => instruments.wrapDocuments?.(store.documents, actor) ?? store.documents,
      transport: instruments.transport,
      channelCapacity: instruments.channelCapacity,
      warm: instruments.warm,
      committer: store.committer,
      from: store.from,
      inspect: options.inspect,
      paused: steering.holding,
      onPaused: () => steering.onPaused(),
    });
    steering.attach(actors.tell);
    const outcome = await actors.outcome;
    if (outcome.status === "failed") throw runErrorFrom(outcome.failure);
    if (outcome.status === "cancelled") throw abortError;
    return makeResult(graph, services.tally, await store.finish(), [...warnings.values()]);
  }

  async function executeAndCleanUp(): Promise<RunResult> {
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      const result = await execute().finally(cleanUp);
      await replaced.settle("drop", services);
      events.next({ type: "completed" });
      return result;
    } catch (cause) {
      await replaced.settle("putBack", services);
      const known = cause instanceof WorkflowError || cause instanceof RunError || cause === abortError;
      const error = known ? (cause as Error) : runErrorFrom({ cause });
      events.next(error === abortError ? { type: "cancelled" } : { type: "failed", error });
      throw error;
    } finally {
      steering.onOver();
      events.complete();
    }
  }

  async function cleanUp(): Promise<void> {
    signal?.removeEventListener("abort", cancel);
    ending.abort();
    const work = [() => services.hosts.close(), ...cleanUps.splice(0)];
    await Promise.allSettled(work.map(async (each) => each()));
  }

  const result = executeAndCleanUp();
  // Whoever only watches `events$` has been told.
  result.catch(() => {});
  return {
    events$: events.asObservable(),
    result,
    pause: () => steering.pause(),
    resume: () => steering.resume(),
    cancel,
    step(loop) {
      const unknown = loop === undefined ? undefined : unknownLoop(workflow, loop);
      return unknown ? Promise.reject(unknown) : steering.step(loop);
    },
    async variables() {
      if (!ending.signal.aborted) {
        // Copies, since the loop goes on to change its lists in place.
        const live = [...(await services.tally.variables())];
        return Object.fromEntries(live.map(([loop, variables]) => [loop, copyVariables(variables)]));
      }
      const loops = await result.then((done) => Object.entries(done.loops)).catch(() => []);
      return Object.fromEntries(loops.map(([loop, { variables }]) => [loop, variables]));
    },
  };
}

const MAX_WARNINGS = 1000;

function unknownLoop({ operators }: Workflow, loop: string): Error | undefined {
  const loops = Object.keys(operators).filter((id) => operators[id]?.type === "loopStart");
  if (loops.includes(loop)) return undefined;
  return new Error(`there is no Loop Start ${JSON.stringify(loop)}${suggest(loop, loops)}`);
}
