// A region coordinator takes its region through one run each time the controller enters it.
import { assertEvent, assign, setup } from "xstate";
import type {
  ControllerToCoordinator,
  CoordinatorToController,
  CoordinatorToWorker,
  Ending,
  StampedState,
  WorkerToCoordinator,
} from "./messages.ts";

/** What the machine can have done. */
export interface CoordinatorEffects {
  /** How many workers are not yet through the phase at hand. */
  readonly busyWorkers: number;
  readonly hasDependeePorts: boolean;
  provision(reentry: StampedState | undefined): void;
  initializeWorkers(reentry: StampedState | undefined): void;
  startWorkers(): void;
  tellWorkers(message: CoordinatorToWorker): void;
  countWorker(ending: Ending | undefined): void;
  /** Releases the documents that are no longer needed, and tells the controller. */
  complete(): void;
  stop(): void;
  report(message: CoordinatorToController): void;
}

export type CoordinatorEvent =
  | ControllerToCoordinator
  | WorkerToCoordinator
  | { readonly type: "provisioned"; readonly reentry: StampedState | undefined };

interface Context {
  readonly region: CoordinatorEffects;
  readonly paused: boolean;
}

export const coordinatorMachine = setup({
  types: { context: {} as Context, input: {} as Pick<Context, "region">, events: {} as CoordinatorEvent },
  guards: {
    hasDependeePorts: ({ context }) => context.region.hasDependeePorts,
    isLastWorker: ({ context }) => context.region.busyWorkers === 1,
  },
  actions: {
    provision: ({ context, event }) => {
      assertEvent(event, "enter");
      context.region.provision(event.reentry);
    },
    initializeWorkers: ({ context, event }) => {
      assertEvent(event, "provisioned");
      context.region.initializeWorkers(event.reentry);
    },
    startWorkers: ({ context }) => context.region.startWorkers(),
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
    reportFailed: ({ context, event }) => {
      assertEvent(event, "failed");
      context.region.report(event);
    },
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
    idle: {
      on: { enter: { target: "provisioning", actions: "provision" } },
    },
    provisioning: {
      on: {
        provisioned: [
          { guard: "hasDependeePorts", target: "runningDependeePorts", actions: "initializeWorkers" },
          { target: "running", actions: ["initializeWorkers", "repeatPause"] },
        ],
        failed: { target: "failed", actions: "reportFailed" },
      },
    },
    runningDependeePorts: {
      on: {
        dependeePortsCompleted: [
          {
            guard: "isLastWorker",
            target: "running",
            actions: ["startWorkers", "repeatPause"],
          },
          { actions: "countWorker" },
        ],
        failed: { target: "failed", actions: "reportFailed" },
      },
    },
    running: {
      on: {
        workerCompleted: [
          { guard: "isLastWorker", target: "completed", actions: ["countWorker", "complete"] },
          { actions: "countWorker" },
        ],
        failed: { target: "failed", actions: "reportFailed" },
      },
    },
    completed: {
      on: { enter: { target: "provisioning", actions: "provision" } },
    },
    failed: {},
    terminated: {},
  },
});
