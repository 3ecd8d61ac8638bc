// One run, from the workflow as given to its result.
import { ReplacedFiles } from "../files/replaced-files.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import { concurrencyOf, loopsAroundConcurrency } from "../workflow/concurrency.ts";
import { outlineRegions } from "../workflow/plan/outline-regions.ts";
import type { Workflow } from "../workflow/workflow.ts";
import type { FileLedger } from "../files/file-ledger.ts";
import { RunFiles } from "../files/run-files.ts";
import { Assembly, type KernelOptions } from "../run/assembly.ts";
import { Hosts } from "../run/hosts.ts";
import { ConcurrentLoops } from "../lanes/concurrent-loops.ts";
import type { Lanes, LanesSetup } from "../lanes/lane.ts";
import { lanesOpener } from "../lanes/lanes-opener.ts";
import { Traffic } from "../run/intercept.ts";
import { Lifetime } from "../run/lifetime.ts";
import { isSignal, type RunOptions } from "../run/options.ts";
import { callerProblems, prepare } from "../run/prepare.ts";
import { WaitingError } from "../run/questions/question.ts";
import { Questions } from "../run/questions/questions.ts";
import { Reporter } from "../run/reporter.ts";
import { RunError, runErrorFrom } from "../run/run-error.ts";
import type { RunResult } from "../run/run-result.ts";
import { Breakpoints } from "../run/steering/breakpoints.ts";
import { Remote } from "../run/steering/remote.ts";
import { earlierForms, formFor } from "../run/storage/earlier-form.ts";
import { memoryStore } from "../run/storage/memory-store.ts";
import type { OpenStore } from "../run/storage/store.ts";
import { Streams } from "../run/streams.ts";
import type { Watcher } from "../run/watcher.ts";
import { realClock } from "../../actors/clock.ts";
import { fatal } from "../../actors/fatal.ts";
import { onceRead } from "../run/storage/once-read.ts";
import type { OpenJob } from "../steps/journal.ts";
import { RunLedger } from "../steps/run-ledger.ts";
import { conclude } from "./conclude.ts";
import { completion, endingOf, endJob, progressOf } from "./job.ts";
import { unlessOnlyFailed } from "./unless-only-failed.ts";
import { UnrecordedError } from "./unrecorded-error.ts";

/** What the simulator, the inspector and Temporal put in place of a run's own parts. */
export interface Overrides {
  readonly kernel?: KernelOptions;
  readonly watcher?: Watcher;
  readonly ledger?: RunLedger;
  /** Lanes to use instead of the run's own. Lanes within lanes do not ask. */
  openLanes?(setup: LanesSetup): Promise<Lanes> | undefined;
}

export class Run {
  readonly reporter = new Reporter();
  readonly lifetime = new Lifetime();
  readonly streams = new Streams();
  readonly remote = new Remote((event) => this.reporter.events.next(event));
  readonly breakpoints = new Breakpoints((reason) => this.remote.breakFor(reason));
  readonly questions: Questions;
  /** Settles once the workflow has been accepted or refused. */
  readonly assembled: Promise<Assembly>;
  /** What must be through before the actors start. */
  readonly preparations: Promise<unknown>[] = [];
  readonly result: Promise<RunResult>;
  assembly: Assembly | undefined;
  readonly #options: RunOptions;
  readonly #overrides: Overrides;
  readonly #replaced = new ReplacedFiles();
  readonly #signal: AbortSignal | undefined;
  #store: OpenStore | undefined;
  #files: RunFiles | undefined;
  readonly #ledger: RunLedger;
  /** Its reason is what the run rejects with. */
  readonly #cancelling = new AbortController();
  /** As against stopped. */
  #isCancelled = false;

  constructor(workflow: Workflow, options: RunOptions, overrides: Overrides) {
    this.#options = options;
    this.#overrides = overrides;
    // Anything else is refused with the other options.
    this.#signal = isSignal(options.signal) ? options.signal : undefined;
    this.questions = new Questions(options, this.reporter);
    this.#ledger = overrides.ledger ?? new RunLedger(overrides.kernel?.clock ?? realClock, options.budget);
    if (options.store) this.streams.onLeave = this.cancel;
    if (options.paused) void this.remote.pause();
    if (this.#signal?.aborted) this.cancel();
    this.#signal?.addEventListener("abort", this.cancel);
    this.assembled = this.#assemble(workflow);
    this.result = this.#playAndReport();
    // Whoever only watches `events$` has been told.
    this.result.catch(() => {});
  }

  readonly cancel = (): void => {
    this.#isCancelled = true;
    this.#interrupt();
  };

  /** Ends the run once the calls under way have been kept. */
  async stop(): Promise<void> {
    await this.#ledger.halt();
    this.#interrupt();
    await Promise.allSettled([this.result]);
  }

  #interrupt(): void {
    const cause: unknown = this.#signal?.reason;
    this.#abort(Object.assign(new DOMException("The run was cancelled", "AbortError"), { cause }));
  }

  #abort(error: Error): void {
    void this.#ledger.halt();
    this.remote.inContext(() => this.#cancelling.abort(error));
    this.remote.tell({ type: "cancel" });
  }

  async #assemble(given: Workflow): Promise<Assembly> {
    const cancelled = this.#cancelling.signal;
    const workflow = earlierForms.has(given)
      ? await formFor(given, this.#options.store, (message) => this.reporter.warn({ message }))
      : given;
    cancelled.throwIfAborted();
    const { directory, inspect, inputs, threads = 1 } = this.#options;
    const { reporter, lifetime, streams, questions, breakpoints } = this;
    const hosts = new Hosts(this.#options, { checksPython: true });
    lifetime.atEnd(() => hosts.close());
    const interrupted = new Promise<never>((_, reject) =>
      cancelled.addEventListener("abort", () => reject(cancelled.reason)),
    );
    const prepared = await Promise.race([
      interrupted,
      prepare(workflow, this.#options, hosts, (graph) => callerProblems(graph, this.#options)),
    ]);
    const files: FileLedger = { directory, note: (note) => this.#files?.note(note) };
    const { watcher, kernel } = this.#overrides;
    const assembly = new Assembly({
      ...prepared,
      hosts,
      files,
      reporter,
      lifetime,
      inputOf: (id) => this.#store?.watchInput?.(id) ?? inputs?.[id] ?? [],
      streams,
      questions,
      breakpoints,
      ledger: this.#ledger,
      hasJournal: this.#options.journal !== undefined,
      watcher,
      kernel: { ...kernel, inspect },
    });
    // A thread gets their variables as a resumed run would, and so under the same rules.
    if (threads > 1)
      for (const id of loopsAroundConcurrency(prepared.graph)) assembly.loops.get(id)?.requireStorable();
    return (this.assembly = assembly);
  }

  async #play(assembly: Assembly): Promise<RunResult> {
    const { graph, plan, loops, hosts, tally, files, parameters, watcher } = assembly;
    const { remote, questions, streams, lifetime } = this;
    const { events, warn, warnings } = this.reporter;
    const [ledger, cancelled] = [this.#ledger, this.#cancelling.signal];
    const openOwn = await lanesOpener(assembly, this.#options);
    const lanes = new ConcurrentLoops(
      assembly,
      (setup) => this.#overrides.openLanes?.(setup) ?? openOwn(setup),
      { cancelled },
    );
    const schedule = assembly.schedule(outlineRegions(graph, plan), lanes.region);
    const { directory, inputs } = this.#options;
    const job = await this.#beginJob(assembly);
    const run = {
      graph,
      plan,
      schedule,
      loops,
      hosts,
      tally,
      files,
      parameters,
      inputs,
      questions: questions.stored,
      ahead: lanes.ahead,
      warn,
      warnings,
      directory,
      signal: lifetime.signal,
      options: this.#options,
      job,
      cancelled,
      mayCommit: onceRead(streams, remote, cancelled),
    };
    const store = (this.#store = await (this.#options.store ?? memoryStore).open(run));
    const isConcurrent = (loop: string): boolean => concurrencyOf(graph, loop) > 1;
    this.#files = new RunFiles({ directory, isConcurrent, keeper: store.files ?? this.#replaced });
    lifetime.atEnd(() => this.#files?.close());
    lifetime.atEnd(() => store.close());
    await questions.begin({ run, store, job, clock: assembly.clock });
    if (this.preparations.length > 0) await Promise.allSettled(this.preparations);
    cancelled.throwIfAborted();

    watcher.planned?.(plan);
    watcher.scheduled?.(schedule, "");
    events.next({ type: "started" });
    for (const [start, end] of graph.ends) {
      if (!streams.of(end).isRead || !tally.iterations.get(start)) continue;
      warn({
        operator: end,
        message: "its stream leaves out the iterations that an earlier run has committed",
      });
    }
    cancelled.throwIfAborted();
    const committer = lanes.attach(
      {
        documents: store.documents,
        from: store.from,
        commitEvery: store.commitEvery,
        committer: store.committer && unlessOnlyFailed(store.committer, assembly),
      },
      schedule,
    );
    const openTokens = (): string[] => lanes.stillOpen(questions.open.values()).map(({ token }) => token);
    const actors = assembly.start(schedule, store.documents, {
      committer,
      from: store.from,
      first: remote.first,
      onPausing: lanes.pause,
      onResuming: lanes.resume,
      onPaused: () => remote.onPaused(),
      onParked: () => (ledger.isSpent ? undefined : job?.stay?.(openTokens)),
    });
    remote.attach(actors.tell);
    questions.onSettled = () => remote.tell({ type: "answered" });
    const parts = { assembly, store, files: this.#files, lanes, questions, ledger, cancelled };
    return conclude(await actors.outcome, { ...parts, signal: this.#signal });
  }

  async #beginJob(assembly: Assembly): Promise<OpenJob | undefined> {
    const { journal, job, budget } = this.#options;
    const ledger = this.#ledger;
    ledger.job = await journal?.begin({
      job: job!,
      budget,
      onCancel: this.cancel,
      onAnswer: (token, answer) => this.remote.inContext(() => this.questions.onAnswer(token, answer)),
      onLost: (cause) => this.#abort(fatal(runErrorFrom({ cause }))),
    });
    ledger.job?.watch(() => progressOf(assembly, ledger));
    return ledger.job;
  }

  async #playAndReport(): Promise<RunResult> {
    const { events } = this.reporter;
    try {
      const result = await this.assembled
        .then((assembly) => this.#play(assembly))
        .finally(() => {
          this.#signal?.removeEventListener("abort", this.cancel);
          return this.lifetime.end();
        });
      await endJob(this.#ledger, completion(result, this.assembly!.graph.outputs));
      await this.#replaced.settle("drop", this.reporter);
      this.streams.end({});
      events.next({ type: "completed" });
      return result;
    } catch (cause) {
      await this.#replaced.settle(cause instanceof UnrecordedError ? "drop" : "putBack", this.reporter);
      const isCancelled = cause === this.#cancelling.signal.reason && !(cause instanceof RunError);
      const isKnown = [WorkflowError, RunError, WaitingError].some((kind) => cause instanceof kind);
      const error = isKnown || isCancelled ? (cause as Error) : runErrorFrom({ cause });
      const ending = isCancelled
        ? ({ status: this.#isCancelled ? "cancelled" : "interrupted" } as const)
        : endingOf(error);
      // The run's own error is the one to report. The journal goes on trying to end the job.
      await endJob(this.#ledger, ending).catch(() => {});
      this.streams.end({ error });
      if (error instanceof WaitingError) events.next({ type: "parked", questions: error.questions });
      else events.next(isCancelled ? { type: "cancelled" } : { type: "failed", error });
      throw error;
    } finally {
      this.remote.onOver();
      events.complete();
      const transport = this.#overrides.kernel?.transport;
      if (transport instanceof Traffic) transport.messages$.complete();
    }
  }
}
