// Turns a run into records. It only looks on: a given transport delivers the same messages in the same order.
import { type Observable, Subject } from "rxjs";
import { toObserver } from "xstate";
import type { Message } from "../../../actors/messages.ts";
import type { Checkpoint } from "../../../actors/store.ts";
import type { Route } from "../../../actors/transport.ts";
import type { RunEvent } from "../../run/events.ts";
import type { Overrides } from "../../execution/execution.ts";
import type { RunOptions } from "../../run/options.ts";
import type { Watcher } from "../../run/watcher.ts";
import { readWorkflow } from "../../workflow/read-workflow.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import { ActorWatch } from "./actor-watch.ts";
import { describeEvent, numbersOf } from "./describe-event.ts";
import { describeWorkflow } from "./describe-workflow.ts";
import { isOver } from "./is-over.ts";
import { IterationWatch } from "./iteration-watch.ts";
import { MessageWatch } from "./message-watch.ts";
import { RecordQueue } from "./record-queue.ts";
import type { PhaseRecord, Sink, Status, StatusRecord } from "./records.ts";
import { StateWatch } from "./state-watch.ts";
import { Stopwatch } from "./stopwatch.ts";
import { watchDocuments } from "./watch-documents.ts";

/**
 *     const recorder = new Recorder(file.write, workflow, options, overrides);
 *     const execution = launch(workflow, recorder.options, recorder.overrides);
 *     recorder.follow(execution.events$);
 */
export class Recorder {
  /** The given ones, with the recorder attached. */
  readonly options: RunOptions;
  readonly overrides: Overrides;
  /** What the loops do, before the controller hears of it. The sink may get these later, with their variables. */
  readonly phases$ = new Subject<PhaseRecord>();
  /** What to give as the reason for the next pause. */
  pauseReason: string | undefined;
  readonly #sink: Sink;
  readonly #queue: RecordQueue;
  readonly #actors: ActorWatch;
  readonly #iterations: IterationWatch;
  readonly #clock = new Stopwatch();
  #status: Status = "running";

  constructor(sink: Sink, workflow: Workflow, options: RunOptions = {}, overrides: Overrides = {}) {
    const clock = this.#clock;
    this.#sink = (record) => clock.leaveOut(() => sink(record));
    const queue = (this.#queue = new RecordQueue((record) => isOver(this.#status) || this.#sink(record)));
    const iterations = (this.#iterations = new IterationWatch((record) => queue.push(record), clock));
    const states = new StateWatch(queue, (actor, state) => {
      if (state !== "running" && state !== "paused") actors.get(actor)?.calls?.end();
    });
    const actors: ActorWatch = (this.#actors = new ActorWatch({
      queue,
      clock,
      onCall: (worker) => states.calls(worker),
      onKept: (loops, path, ms) => iterations.kept(loops, path, ms),
      onPhase: (record) => this.phases$.next(record),
    }));
    const messages = new MessageWatch(queue, actors, clock);
    const observer = toObserver(options.inspect);

    const { store } = options;
    let from: Checkpoint | undefined;

    this.options = {
      ...options,
      // What is no store is left for the run to refuse.
      ...(typeof store?.open === "function" && {
        store: {
          async open(run) {
            const opened = await store.open(run);
            from = opened.from;
            return opened;
          },
        },
      }),
      inspect(event) {
        states.see(event);
        observer.next?.(event);
      },
    };
    const { kernel = {}, watcher = {} } = overrides;
    // The recorder needs no more than a remembered transition tells it.
    const warm = kernel.warm ?? options.inspect === undefined;
    const transport = messages.watch(kernel.transport, (route, message) => this.#steered(route, message));
    const recording: Watcher = {
      ...watcher,
      wrapDocuments: (documents, actor) =>
        watchDocuments(watcher.wrapDocuments?.(documents, actor) ?? documents, actor, messages),
      wrapRole: (role, operator) =>
        actors.watchRole(role, (watched) => watcher.wrapRole?.(watched, operator) ?? watched),
      heldFailure(operator, path, cause) {
        const worker = actors.workerAt(operator, numbersOf(path));
        if (worker) void actors.failed(worker, cause);
        iterations.note({ type: "waiting", operator, iterations: path, reason: "breakpoint" });
        watcher.heldFailure?.(operator, path, cause);
      },
      planned(plan) {
        const { graph } = readWorkflow(workflow, options.operators);
        if (!graph) throw new Error("the workflow was changed after the run had started");
        const described = describeWorkflow(graph, plan, workflow.language ?? "python");
        queue.push(described);
        actors.planned(described);
        clock.reset();
        if ((options.threads ?? 1) > 1) {
          const message = "Of lanes on other threads, messages, rows and variables are not recorded.";
          queue.push({ type: "warning", message });
        }
        watcher.planned?.(plan);
      },
      scheduled(schedule, prefix, first) {
        actors.scheduled(schedule, prefix, first);
        if (prefix === "" && from && (from.position > 0 || from.reentry)) actors.resumed(from);
        watcher.scheduled?.(schedule, prefix, first);
      },
    };
    this.overrides = { ...overrides, kernel: { ...kernel, warm, transport }, watcher: recording };
  }

  /** Records what only the run's events tell. The sink has every record before the run's result settles. */
  follow(events$: Observable<RunEvent>): void {
    events$.subscribe((event) => {
      this.#iterations.note(event);
      const record = describeEvent(event, this.#actors);
      if (record?.type === "status") this.#setStatus(record);
      else if (record) this.#queue.push(record);
    });
  }

  #steered({ to }: Route, { type }: Message): void {
    if (to !== "controller") return;
    if (type === "pause" && this.#status === "running")
      this.#setStatus({ type: "status", status: "pausing" });
    if (type === "resume" && this.#status === "pausing") {
      this.#iterations.note({ type: "resumed" });
      this.#setStatus({ type: "status", status: "running" });
    }
  }

  /** A status does not wait its turn behind variables that a busy interpreter has yet to give. */
  #setStatus(record: StatusRecord): void {
    if (isOver(record.status)) this.#queue.flush();
    this.#status = record.status;
    if (record.status !== "paused") {
      this.#clock.start();
      return this.#sink(record);
    }
    this.#clock.stop();
    this.#sink({ ...record, reason: this.pauseReason ?? record.reason });
    this.pauseReason = undefined;
  }
}
