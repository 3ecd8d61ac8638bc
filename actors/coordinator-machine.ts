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
  readonly workerCount: number;
  readonly hasDependeePorts: boolean;
  provision(reentry: StampedState | undefined): void;
  initializeWorkers(reentry: StampedState | undefined): void;
  tellWorkers(message: CoordinatorToWorker): void;
  release(ending: Ending | undefined): void;
  stop(): void;
  report(message: CoordinatorToController): void;
}

export type CoordinatorEvent =
  | ControllerToCoordinator
  | WorkerToCoordinator
  | { readonly type: "provisioned"; readonly reentry: StampedState | undefined };

interface Context {
  readonly region: CoordinatorEffects;
  /** How many workers are through the phase at hand. */
  readonly done: number;
  readonly ending: Ending | undefined;
  readonly paused: boolean;
}

export const coordinatorMachine = setup({
  types: {} as { context: Context; input: Pick<Context, "region">; events: CoordinatorEvent },
  guards: {
    hasDependeePorts: ({ context }) => context.region.hasDependeePorts,
    isLastWorker: ({ context }) => context.done + 1 === context.region.workerCount,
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
    startWorkers: ({ context }) => context.region.tellWorkers({ type: "start" }),
    // Only a running worker can pause, so a pause that came before that is said again.
    repeatPause: ({ context }) => {
      if (context.paused) context.region.tellWorkers({ type: "pause" });
    },
    tellWorkers: ({ context, event }) => {
      assertEvent(event, ["pause", "resume", "terminate"]);
      context.region.tellWorkers(event);
    },
    notePause: assign(({ event }) => ({ paused: event.type === "pause" })),
    countWorker: assign(({ context, event }) => ({
      done: context.done + 1,
      ending: context.ending ?? (event.type === "workerCompleted" ? event.ending : undefined),
    })),
    resetCount: assign({ done: 0, ending: undefined }),
    reportCompleted: ({ context, event }) => {
      assertEvent(event, "workerCompleted");
      const ending = context.ending ?? event.ending;
      context.region.release(ending);
      context.region.report({ type: "regionCompleted", ending });
    },
    reportFailed: ({ context, event }) => {
      assertEvent(event, "failed");
      context.region.report(event);
    },
    stop: ({ context }) => context.region.stop(),
  },
}).createMachine({
  id: "coordinator",
  context: ({ input }) => ({ ...input, done: 0, ending: undefined, paused: false }),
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
            actions: ["resetCount", "startWorkers", "repeatPause"],
          },
          { actions: "countWorker" },
        ],
        failed: { target: "failed", actions: "reportFailed" },
      },
    },
    running: {
      on: {
        workerCompleted: [
          { guard: "isLastWorker", target: "completed", actions: ["reportCompleted", "resetCount"] },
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
