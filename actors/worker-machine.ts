// A worker runs one operator. It stays warm between runs: `initialize` takes it from completed to work again.
import { assertEvent, raise, setup } from "xstate";
import type { CoordinatorToWorker, Ending, Failure, Initialize, WorkerToCoordinator } from "./messages.ts";

/** What the machine can ask, and have done. */
export interface WorkerEffects {
  readonly isWaiting: boolean;
  initialize(message: Initialize): void;
  readDependeePorts(): void;
  run(): void;
  wake(): void;
  pause(): void;
  resume(): void;
  abandon(failure: Failure): void;
  stop(): void;
  report(message: WorkerToCoordinator): void;
}

export type WorkerEvent =
  | CoordinatorToWorker
  | { readonly type: "wait"; readonly reason: string }
  | { readonly type: "waited" | "park" }
  | { readonly type: "finished"; readonly ending: Ending | undefined }
  | { readonly type: "threw" | "letGo"; readonly failure: Failure };

interface Context {
  readonly worker: WorkerEffects;
}

const prepare = { target: "ready", actions: ["initialize", "readDependeePorts"] } as const;
const initialize = [
  { guard: "startsAtOnce", target: "running", actions: ["initialize", "run"] },
  prepare,
] as const;
const pause = { target: "paused", actions: "pause" } as const;
const threw = { target: "failed", actions: "reportFailed" } as const;

export const workerMachine = setup({
  types: { context: {} as Context, input: {} as Context, events: {} as WorkerEvent },
  guards: {
    startsAtOnce: ({ event }) => event.type === "initialize" && event.startsAtOnce,
    isWaiting: ({ context }) => context.worker.isWaiting,
  },
  actions: {
    initialize: ({ context, event }) => {
      assertEvent(event, "initialize");
      context.worker.initialize(event);
    },
    start: raise({ type: "start" }),
    readDependeePorts: ({ context }) => context.worker.readDependeePorts(),
    run: ({ context }) => context.worker.run(),
    wake: ({ context }) => context.worker.wake(),
    pause: ({ context }) => context.worker.pause(),
    resume: ({ context }) => context.worker.resume(),
    abandon: ({ context, event }) => {
      assertEvent(event, "abandon");
      context.worker.abandon(event.failure);
    },
    stop: ({ context }) => context.worker.stop(),
    reportCompleted: ({ context, event }) => {
      assertEvent(event, "finished");
      context.worker.report({ type: "workerCompleted", ending: event.ending });
    },
    reportParked: ({ context }) => context.worker.report({ type: "workerParked" }),
    reportAbandoned: ({ context, event }) => {
      assertEvent(event, "letGo");
      context.worker.report({ type: "workerAbandoned", failure: event.failure });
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
    abandon: { target: ".abandoning", actions: "abandon" },
    terminate: { target: ".terminated", actions: "stop" },
  },
  states: {
    uninitialized: {
      on: {
        initialize: [{ guard: "startsAtOnce", target: "ready", actions: ["initialize", "start"] }, prepare],
      },
    },
    ready: { on: { start: { target: "running", actions: "run" }, threw } },
    running: {
      on: {
        pause,
        wait: "waiting",
        park: { target: "parked", actions: "reportParked" },
        finished: { target: "completed", actions: "reportCompleted" },
        threw,
      },
    },
    waiting: { on: { waited: { target: "running", actions: "wake" }, pause } },
    paused: {
      on: {
        resume: [
          { guard: "isWaiting", target: "waiting", actions: "resume" },
          { target: "running", actions: "resume" },
        ],
      },
    },
    abandoning: { on: { letGo: { target: "abandoned", actions: "reportAbandoned" }, threw } },
    completed: { on: { initialize } },
    abandoned: { on: { initialize } },
    parked: {},
    failed: {},
    terminated: {},
  },
});
