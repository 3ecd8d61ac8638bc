// A worker runs one operator. It stays warm between runs: `initialize` takes it from completed to work again.
import { assertEvent, raise, setup } from "xstate";
import type { CoordinatorToWorker, Ending, Failure, Initialize, WorkerToCoordinator } from "./messages.ts";

/** What the machine can have done. */
export interface WorkerEffects {
  initialize(message: Initialize): void;
  readDependeePorts(): void;
  run(): void;
  pause(): void;
  resume(): void;
  stop(): void;
  report(message: WorkerToCoordinator): void;
}

export type WorkerEvent =
  | CoordinatorToWorker
  | { readonly type: "finished"; readonly ending: Ending | undefined }
  | { readonly type: "threw"; readonly failure: Failure };

interface Context {
  readonly worker: WorkerEffects;
}

export const workerMachine = setup({
  types: { context: {} as Context, input: {} as Context, events: {} as WorkerEvent },
  guards: {
    startsAtOnce: ({ event }) => event.type === "initialize" && event.startsAtOnce,
  },
  actions: {
    initialize: ({ context, event }) => {
      assertEvent(event, "initialize");
      context.worker.initialize(event);
    },
    start: raise({ type: "start" }),
    readDependeePorts: ({ context }) => context.worker.readDependeePorts(),
    run: ({ context }) => context.worker.run(),
    pause: ({ context }) => context.worker.pause(),
    resume: ({ context }) => context.worker.resume(),
    stop: ({ context }) => context.worker.stop(),
    reportCompleted: ({ context, event }) => {
      assertEvent(event, "finished");
      context.worker.report({ type: "workerCompleted", ending: event.ending });
    },
    reportFailed: ({ context, event }) => {
      assertEvent(event, "threw");
      context.worker.report({ type: "failed", failure: event.failure });
    },
  },
}).createMachine({
  id: "worker",
  context: ({ input }) => input,
  initial: "uninitialized",
  on: {
    terminate: { target: ".terminated", actions: "stop" },
  },
  states: {
    uninitialized: {
      on: {
        initialize: [
          { guard: "startsAtOnce", target: "ready", actions: ["initialize", "start"] },
          { target: "ready", actions: ["initialize", "readDependeePorts"] },
        ],
      },
    },
    ready: {
      on: {
        start: { target: "running", actions: "run" },
        threw: { target: "failed", actions: "reportFailed" },
      },
    },
    running: {
      on: {
        pause: { target: "paused", actions: "pause" },
        finished: { target: "completed", actions: "reportCompleted" },
        threw: { target: "failed", actions: "reportFailed" },
      },
    },
    paused: {
      on: { resume: { target: "running", actions: "resume" } },
    },
    completed: {
      on: {
        initialize: [
          { guard: "startsAtOnce", target: "running", actions: ["initialize", "run"] },
          { target: "ready", actions: ["initialize", "readDependeePorts"] },
        ],
      },
    },
    failed: {},
    terminated: {},
  },
});
