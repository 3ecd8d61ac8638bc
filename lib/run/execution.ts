// One run, from the workflow as given to its result, and the handle that steers it.
import type { Observable } from "rxjs";
import type { Actors } from "../../actors/start-actors.ts";
import { ReplacedFiles } from "../files/replaced-files.ts";
import { concurrencyOf, loopsAroundConcurrency } from "../workflow/concurrency.ts";
import { laneOpener } from "./lanes/lane-opener.ts";
import { outlineRegions } from "../workflow/plan/outline-regions.ts";
import { copyVariables } from "../snippets/copy-variables.ts";
import type { Variables } from "../snippets/host.ts";
import { memoryStore } from "./storage/memory-store.ts";
import { suggest } from "../validation/nearest.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { RunEvent } from "./events.ts";
import { Hosts } from "./hosts.ts";
import { isSignal, type RunOptions } from "./options.ts";
import { prepare } from "./prepare.ts";
import { RunError, runErrorFrom } from "./run-error.ts";
import { makeResult, type RunResult } from "./run-result.ts";
import { Steering } from "./steering.ts";
import { Assembly, type KernelOptions } from "./assembly.ts";
import { concurrentRegion } from "./lanes/concurrent-region.ts";
import type { Lane, LaneSetup } from "./lanes/lane.ts";
import { Lifetime } from "./lifetime.ts";
import { Reporter } from "./reporter.ts";
import type { Tally } from "./tally.ts";
import type { Watcher } from "./watcher.ts";
import type { FileLedger } from "../files/file-ledger.ts";
import { RunFiles } from "../files/run-files.ts";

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

/** What the simulator, the inspector and Temporal put in place of a run's own parts. */
export interface Overrides {
  readonly kernel?: KernelOptions;
  readonly watcher?: Watcher;
  /** A lane to use instead of one of the run's own. Lanes within lanes do not ask. */
  openLane?(setup: LaneSetup): Lane | undefined;
}

export function launch(workflow: Workflow, options: RunOptions, overrides: Overrides): Execution {
  const reporter = new Reporter();
  const { events, warn } = reporter;
  const steering = new Steering(events, options.paused ?? false);
  // Anything else is refused with the other options.
  const signal = isSignal(options.signal) ? options.signal : undefined;
  const { directory, inspect } = options;
  const lifetime = new Lifetime();
  const hosts = new Hosts(options, { checksPython: true });
  const replaced = new ReplacedFiles();
  lifetime.atEnd(() => hosts.close());
  let tally: Tally | undefined;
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
    const { graph, plan } = await Promise.race([interrupted, prepare(workflow, options, hosts)]);
    const files: FileLedger = { directory, note: (note) => runFiles.note(note) };
    const { watcher, kernel } = overrides;
    const assembly = new Assembly({
      graph,
      plan,
      hosts,
      files,
      reporter,
      lifetime,
      watcher,
      kernel: { ...kernel, inspect },
    });
    const { loops } = assembly;
    tally = assembly.tally;
    // A thread gets their variables as a resumed run would, and so under the same rules.
    if ((options.threads ?? 1) > 1)
      for (const id of loopsAroundConcurrency(graph)) loops.get(id)?.requireStorable();
    const ownLane = laneOpener(assembly, options);
    const schedule = assembly.schedule(
      outlineRegions(graph, plan),
      concurrentRegion(
        assembly,
        (setup) => overrides.openLane?.(setup) ?? ownLane(setup),
        (hold) => steering.atPause(hold),
      ),
    );
    const run = { graph, plan, schedule, loops, hosts, tally, warn, directory, signal: lifetime.signal };
    const store = await (options.store ?? memoryStore).open({ ...run, files, warnings: reporter.warnings });
    const isConcurrent = (loop: string): boolean => concurrencyOf(graph, loop) > 1;
    const runFiles = new RunFiles({ directory, warn, isConcurrent, keeper: store.files ?? replaced });
    lifetime.atEnd(() => runFiles.close());
    lifetime.atEnd(() => store.close());
    if (abortError) throw abortError;

    watcher?.planned?.(plan);
    watcher?.scheduled?.(schedule, "");
    events.next({ type: "started" });
    if (abortError) throw abortError;
    actors = assembly.start(schedule, store.documents, {
      committer: store.committer,
      from: store.from,
      paused: steering.holding,
      onPaused: () => steering.onPaused(),
    });
    steering.attach(actors.tell);
    const outcome = await actors.outcome;
    if (outcome.status !== "completed") await store.stop?.();
    if (outcome.status === "failed") throw runErrorFrom(outcome.failure);
    if (outcome.status === "cancelled") throw abortError;
    return makeResult(graph, tally, await store.finish(), [...reporter.warnings.values()]);
  }

  async function executeAndCleanUp(): Promise<RunResult> {
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      const result = await execute().finally(cleanUp);
      await replaced.settle("drop", reporter);
      events.next({ type: "completed" });
      return result;
    } catch (cause) {
      await replaced.settle("putBack", reporter);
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
    await lifetime.end();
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
      if (!lifetime.signal.aborted) {
        // Copies, since the loop goes on to change its lists in place.
        const live = [...((await tally?.variables()) ?? [])];
        return Object.fromEntries(live.map(([loop, variables]) => [loop, copyVariables(variables)]));
      }
      const loops = await result.then((done) => Object.entries(done.loops)).catch(() => []);
      return Object.fromEntries(loops.map(([loop, { variables }]) => [loop, variables]));
    },
  };
}

function unknownLoop({ operators }: Workflow, loop: string): Error | undefined {
  const loops = Object.keys(operators).filter((id) => operators[id]?.type === "loopStart");
  if (loops.includes(loop)) return undefined;
  return new Error(`there is no Loop Start ${JSON.stringify(loop)}${suggest(loop, loops)}`);
}
