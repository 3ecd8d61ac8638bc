// A region coordinator takes its region through one run each time the controller enters it. A run has one
// attempt, or more if its operator may retry. A run that parks is given up, and the controller enters it again.
import { assertEvent, setup } from "xstate";
import {
  type ControllerToCoordinator,
  type CoordinatorToWorker,
  type Enter,
  type Ending,
  type Failure,
  PARKED,
  type WorkerToCoordinator,
} from "./messages.ts";

/** What the machine can ask, and have done. */
export interface CoordinatorEffects {
  /** How many workers are not yet through the phase at hand. */
  readonly busyWorkers: number;
  readonly hasDependeePorts: boolean;
  /** From a pause to the resume, or to the next entry. */
  readonly isPaused: boolean;
  mayRetry(failure: Failure): boolean;
  maySkip(failure: Failure): boolean;
  begin(entry: Enter): void;
  /** Provisions the output documents, and then initializes the workers. */
  attempt(): void;
  startWorkers(): void;
  setPaused(isPaused: boolean): void;
  /** Each of them is to answer. */
  askWorkers(message: CoordinatorToWorker): void;
  tellWorkers(message: CoordinatorToWorker): void;
  countWorker(ending: Ending | undefined): void;
  /** Releases the documents that are no longer needed, and tells the controller. */
  complete(): void;
  clearChannels(): void;
  waitToRetry(failure: Failure): void;
  reportAbandoned(failure: Failure): void;
  reportParked(): void;
  reportFailed(failure: Failure): void;
  stop(): void;
}

export type CoordinatorEvent =
  | ControllerToCoordinator
  | WorkerToCoordinator
  | { readonly type: "waited" }
  | { readonly type: "storeFailed"; readonly failure: Failure };

interface Context {
  readonly region: CoordinatorEffects;
}

function failureOf(event: CoordinatorEvent): Failure {
  assertEvent(event, ["failed", "storeFailed", "workerAbandoned"]);
  return event.failure;
}

const fail = { target: "failed", actions: "reportFailed" } as const;
const attemptAfter = <const T extends string[]>(...actions: T) =>
  [
    { guard: "hasDependeePorts", target: "runningDependeePorts", actions: [...actions, "attempt"] },
    { target: "running", actions: [...actions, "attempt"] },
  ] as const;
const enter = attemptAfter("begin");

export const coordinatorMachine = setup({
  types: { context: {} as Context, input: {} as Context, events: {} as CoordinatorEvent },
  guards: {
    hasDependeePorts: ({ context }) => context.region.hasDependeePorts,
    othersAreBusy: ({ context }) => context.region.busyWorkers > 1,
    isPaused: ({ context }) => context.region.isPaused,
    mayRetry: ({ context, event }) => context.region.mayRetry(failureOf(event)),
    maySkip: ({ context, event }) => context.region.maySkip(failureOf(event)),
  },
  actions: {
    begin: ({ context, event }) => {
      assertEvent(event, "enter");
      context.region.begin(event);
    },
    attempt: ({ context }) => context.region.attempt(),
    startWorkers: ({ context }) => context.region.startWorkers(),
    abandonWorkers: ({ context, event }) =>
      context.region.askWorkers({ type: "abandon", failure: failureOf(event) }),
    parkWorkers: ({ context }) => context.region.askWorkers({ type: "abandon", failure: { cause: PARKED } }),
    tellWorkers: ({ context, event }) => {
      assertEvent(event, ["pause", "resume", "terminate"]);
      context.region.tellWorkers(event);
    },
    notePause: ({ context, event }) => context.region.setPaused(event.type === "pause"),
    countWorker: ({ context, event }) =>
      context.region.countWorker(event.type === "workerCompleted" ? event.ending : undefined),
    complete: ({ context }) => context.region.complete(),
    clearChannels: ({ context }) => context.region.clearChannels(),
    waitToRetry: ({ context, event }) => context.region.waitToRetry(failureOf(event)),
    reportAbandoned: ({ context, event }) => context.region.reportAbandoned(failureOf(event)),
    reportParked: ({ context }) => context.region.reportParked(),
    reportFailed: ({ context, event }) => context.region.reportFailed(failureOf(event)),
    stop: ({ context }) => context.region.stop(),
  },
}).createMachine({
  id: "coordinator",
  context: ({ input }) => input,
  initial: "idle",
  on: {
    pause: { actions: ["notePause", "tellWorkers"] },
    resume: { actions: ["notePause", "tellWorkers"] },
    storeFailed: { target: ".failed", actions: "reportFailed" },
    terminate: { target: ".terminated", actions: ["stop", "tellWorkers"] },
  },
  states: {
    idle: { on: { enter } },
    runningDependeePorts: {
      on: {
        dependeePortsCompleted: [
          { guard: "othersAreBusy", actions: "countWorker" },
          { target: "running", actions: "startWorkers" },
        ],
        failed: fail,
      },
    },
    running: {
      on: {
        workerCompleted: [
          { guard: "othersAreBusy", actions: "countWorker" },
          { target: "completed", actions: ["countWorker", "complete"] },
        ],
        workerParked: { target: "parking", actions: "parkWorkers" },
        failed: [
          { guard: "mayRetry", target: "abandoning", actions: "abandonWorkers" },
          { guard: "maySkip", target: "abandoning", actions: "abandonWorkers" },
          fail,
        ],
      },
    },
    abandoning: {
      exit: "clearChannels",
      on: {
        workerAbandoned: [
          { guard: "othersAreBusy", actions: "countWorker" },
          { guard: "mayRetry", target: "waitingToRetry" },
          { target: "abandoned", actions: "reportAbandoned" },
        ],
        // A second failure goes the way of the first, unless nothing may swallow it.
        failed: [{ guard: "maySkip" }, fail],
      },
    },
    parking: {
      exit: "clearChannels",
      on: {
        workerAbandoned: [
          { guard: "othersAreBusy", actions: "countWorker" },
          { target: "parked", actions: "reportParked" },
        ],
        failed: fail,
      },
    },
    waitingToRetry: {
      entry: "waitToRetry",
      on: { waited: [{ guard: "isPaused", target: "retryIsDue" }, ...attemptAfter()] },
    },
    retryIsDue: { on: { resume: attemptAfter("notePause") } },
    completed: { on: { enter } },
    abandoned: { on: { enter } },
    parked: { on: { enter } },
    failed: {},
    terminated: {},
  },
});
