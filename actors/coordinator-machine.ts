// A region coordinator takes its region through one run each time the controller enters it. A run has one
// attempt, or more if its operator may retry. A run that parks is given up, and the controller enters it again.
import { assertEvent, assign, setup } from "xstate";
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
  mayRetry(failure: Failure): boolean;
  maySkip(failure: Failure): boolean;
  begin(entry: Enter): void;
  provision(): void;
  initializeWorkers(): void;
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
  ControllerToCoordinator | WorkerToCoordinator | { readonly type: "provisioned" | "waited" };

interface Context {
  readonly region: CoordinatorEffects;
  /** From a pause to the resume, or to the next entry. */
  readonly paused: boolean;
}

function failureOf(event: CoordinatorEvent): Failure {
  assertEvent(event, ["failed", "workerAbandoned"]);
  return event.failure;
}

const fail = { target: "failed", actions: "reportFailed" } as const;
const enter = [
  { guard: "isPaused", target: "provisioning", actions: ["notePause", "begin"] },
  { target: "provisioning", actions: "begin" },
] as const;

export const coordinatorMachine = setup({
  types: { context: {} as Context, input: {} as Pick<Context, "region">, events: {} as CoordinatorEvent },
  guards: {
    hasDependeePorts: ({ context }) => context.region.hasDependeePorts,
    othersAreBusy: ({ context }) => context.region.busyWorkers > 1,
    isPaused: ({ context }) => context.paused,
    mayRetry: ({ context, event }) => context.region.mayRetry(failureOf(event)),
    maySkip: ({ context, event }) => context.region.maySkip(failureOf(event)),
  },
  actions: {
    begin: ({ context, event }) => {
      assertEvent(event, "enter");
      context.region.begin(event);
    },
    provision: ({ context }) => context.region.provision(),
    initializeWorkers: ({ context }) => context.region.initializeWorkers(),
    startWorkers: ({ context }) => context.region.askWorkers({ type: "start" }),
    abandonWorkers: ({ context, event }) =>
      context.region.askWorkers({ type: "abandon", failure: failureOf(event) }),
    parkWorkers: ({ context }) => context.region.askWorkers({ type: "abandon", failure: { cause: PARKED } }),
    // Only a running worker can pause, so a pause that came before that is said again.
    repeatPause: ({ context }) => {
      if (context.paused) context.region.tellWorkers({ type: "pause" });
    },
    tellWorkers: ({ context, event }) => {
      assertEvent(event, ["pause", "resume", "terminate"]);
      context.region.tellWorkers(event);
    },
    notePause: assign(({ event }) => ({ paused: event.type === "pause" })),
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
  context: ({ input }) => ({ ...input, paused: false }),
  initial: "idle",
  on: {
    pause: { actions: ["notePause", "tellWorkers"] },
    resume: { actions: ["notePause", "tellWorkers"] },
    terminate: { target: ".terminated", actions: ["stop", "tellWorkers"] },
  },
  states: {
    idle: { on: { enter } },
    provisioning: {
      entry: "provision",
      on: {
        provisioned: [
          { guard: "hasDependeePorts", target: "runningDependeePorts", actions: "initializeWorkers" },
          { target: "running", actions: ["initializeWorkers", "repeatPause"] },
        ],
        failed: fail,
      },
    },
    runningDependeePorts: {
      on: {
        dependeePortsCompleted: [
          { guard: "othersAreBusy", actions: "countWorker" },
          { target: "running", actions: ["startWorkers", "repeatPause"] },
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
      on: { waited: [{ guard: "isPaused", target: "retryIsDue" }, { target: "provisioning" }] },
    },
    retryIsDue: { on: { resume: { target: "provisioning", actions: "notePause" } } },
    completed: { on: { enter } },
    abandoned: { on: { enter } },
    parked: { on: { enter } },
    failed: {},
    terminated: {},
  },
});
