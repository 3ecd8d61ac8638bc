// Turns a run into records. It only looks on: a given transport delivers the same messages in the same order.
import type { Observable } from "rxjs";
import { toObserver } from "xstate";
import { queueTransport } from "../../../actors/queue-transport.ts";
import type { RunEvent } from "../../run/events.ts";
import type { Overrides } from "../../run/execution.ts";
import type { RunOptions } from "../../run/options.ts";
import { RunError } from "../../run/run-error.ts";
import { readWorkflow } from "../../workflow/read-workflow.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import { clip } from "./describe-value.ts";
import { describeWorkflow } from "./describe-workflow.ts";
import type { Sink, TracedFailure, TraceRecord } from "./records.ts";
import { isOver } from "./is-over.ts";
import { MessageWatch } from "./message-watch.ts";
import { RecordQueue } from "./record-queue.ts";
import { stateWatch } from "./state-watch.ts";
import { type Tap, tapRole } from "./tap-role.ts";
import { watchDocuments } from "./watch-documents.ts";
import type { Watcher } from "../../run/watcher.ts";

const ROOM_FOR_ERRORS = 10_000;

/**
 *     const recorder = new Recorder(file.write, workflow, options, overrides);
 *     const execution = launch(workflow, recorder.options, recorder.overrides);
 *     recorder.follow(execution.events$);
 */
export class Recorder {
  /** The given ones, with the recorder attached. */
  readonly options: RunOptions;
  readonly overrides: Overrides;
  readonly #queue: RecordQueue;
  #over = false;

  constructor(sink: Sink, workflow: Workflow, options: RunOptions = {}, overrides: Overrides = {}) {
    const queue = (this.#queue = new RecordQueue((record) => this.#over || sink(record)));
    const messages = new MessageWatch(queue);
    const watchStates = stateWatch(queue);
    const observer = toObserver(options.inspect);

    this.options = {
      ...options,
      inspect(event) {
        watchStates(event);
        observer.next?.(event);
      },
    };
    const { kernel = {}, watcher = {} } = overrides;
    // The recorder needs no more than a remembered transition tells it.
    const warm = kernel.warm ?? options.inspect === undefined;
    const transport = messages.around(kernel.transport ?? queueTransport(), kernel.transport === undefined);
    const recording: Watcher = {
      ...watcher,
      wrapDocuments: (documents, actor) =>
        watchDocuments(watcher.wrapDocuments?.(documents, actor) ?? documents, actor, messages),
      wrapRole(role, operator) {
        const tap: Tap = {};
        const tapped = tapRole(role, tap);
        const wrapped = watcher.wrapRole?.(tapped, operator) ?? tapped;
        messages.taps.set(wrapped, tap);
        return wrapped;
      },
      planned(plan) {
        const { graph } = readWorkflow(workflow, options.operators);
        if (!graph) throw new Error("the workflow was changed after the run had started");
        const described = describeWorkflow(graph, plan, workflow.language ?? "python");
        queue.push(described);
        messages.planned(described);
        if ((options.threads ?? 1) > 1) {
          queue.push({ type: "warning", message: "Lanes that run on other threads are not recorded." });
        }
        watcher.planned?.(plan);
      },
      scheduled(schedule, prefix) {
        messages.scheduled(schedule, prefix);
        watcher.scheduled?.(schedule, prefix);
      },
    };
    this.overrides = { ...overrides, kernel: { ...kernel, warm, transport }, watcher: recording };
  }

  /** Records the run's pauses, warnings and end. The sink has every record before the run's result settles. */
  follow(events$: Observable<RunEvent>): void {
    events$.subscribe((event) => {
      const record = recordOf(event);
      if (record) this.#queue.push(record);
      if (record?.type === "status" && isOver(record.status)) this.stop();
    });
  }

  /** Hands over what is still held back, and records no more. For a run that will never end. */
  stop(): void {
    this.#queue.flush();
    this.#over = true;
  }
}

function recordOf(event: RunEvent): TraceRecord | undefined {
  switch (event.type) {
    case "started":
    case "resumed":
      return { type: "status", status: "running" };
    case "paused":
    case "completed":
    case "cancelled":
      return { type: "status", status: event.type };
    case "failed":
      return { type: "status", status: "failed", failure: describeFailure(event.error) };
    case "warning":
      return { type: "warning", operator: event.operator, message: clip(event.message, ROOM_FOR_ERRORS) };
    default:
      return undefined;
  }
}

function describeFailure(error: Error): TracedFailure {
  if (!(error instanceof RunError)) return { reason: clip(error.message, ROOM_FOR_ERRORS), iterations: [] };
  const { reason, operator, snippet, line, code, iterations } = error;
  return {
    reason: clip(reason, ROOM_FOR_ERRORS),
    operator,
    snippet,
    line,
    code,
    iterations: [...iterations],
  };
}
