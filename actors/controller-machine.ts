// The controller plays the schedule from left to right, and goes back to the sign when a Loop End says so.
// Messages record facts, and the `always` transitions of `running` decide what follows from them. The three
// transitions that every iteration takes do both in one step, since each step costs microseconds.
import { assertEvent, assign, not, setup } from "xstate";
import type { ClientToController, CoordinatorToController, Failure, Jump, StampedState } from "./messages.ts";
import type { Checkpoint } from "./store.ts";

/** What the machine can ask, and have done. */
export interface ControllerEffects {
  readonly regionCount: number;
  /** The Loop Start ids around a region, outermost first. */
  loopsAt(position: number): readonly string[];
  commitIsDue(): boolean;
  enter(checkpoint: Checkpoint): void;
  pauseRegion(position: number): void;
  /** Resumes the region that was paused, which may have completed since. */
  resumeRegion(): void;
  readLoopState(jump: Jump): void;
  commit(checkpoint: Checkpoint): void;
  terminate(): void;
}

export type ControllerEvent =
  | ClientToController
  | CoordinatorToController
  | Jump
  | ({ readonly type: "loopStateRead" } & Checkpoint)
  | { readonly type: "committed" };

interface Context {
  readonly run: ControllerEffects;
  /** The region that is running, or else the one to enter next. */
  readonly position: number;
  readonly reentry: StampedState | undefined;
  readonly regionIsRunning: boolean;
  /** A jump takes two facts, which arrive in either order: the DCM, and word that the state is written. */
  readonly jump: Jump | undefined;
  readonly stateIsWritten: boolean;
  readonly mayCommit: boolean;
  readonly pauseIsWanted: boolean;
  /** Pause after an iteration: of this loop, or of the innermost one. */
  readonly step: { readonly loop: string | undefined } | undefined;
  /** The depth of the last iteration to end. An outer iteration that ends right after is no new step. */
  readonly endedDepth: number;
  readonly failure: Failure | undefined;
}

type Input = Pick<Context, "run" | "position" | "reentry" | "pauseIsWanted">;

function stepEnds({ step, endedDepth }: Context, loops: readonly string[]): boolean {
  if (!step) return false;
  return step.loop === undefined ? loops.length >= endedDepth : step.loop === loops.at(-1);
}

export const controllerMachine = setup({
  types: { context: {} as Context, input: {} as Input, events: {} as ControllerEvent },
  guards: {
    bodyGoesOn: ({ context: { run, position, pauseIsWanted }, event }) =>
      event.type === "regionCompleted" && !event.ending && !pauseIsWanted && run.loopsAt(position).length > 0,
    jumpHasArrived: ({ context }) => context.jump !== undefined,
    nothingIntervenes: ({ context }) => !context.pauseIsWanted && !context.run.commitIsDue(),
    jumpIsReady: ({ context }) => context.stateIsWritten && context.jump !== undefined,
    commitIsDue: ({ context }) => context.mayCommit && context.run.commitIsDue(),
    scheduleIsDone: ({ context }) => context.position === context.run.regionCount,
    pauseIsWanted: ({ context }) => context.pauseIsWanted,
    isBetweenRegions: ({ context }) => !context.regionIsRunning && !context.stateIsWritten,
  },
  actions: {
    enterRegion: ({ context }) => context.run.enter(context),
    noteEntered: assign({ regionIsRunning: true, mayCommit: false }),
    moveOn: assign(({ context }) => ({ position: context.position + 1, reentry: undefined })),
    noteJump: assign(({ event }) => {
      assertEvent(event, "jumpToOperatorRegion");
      return { jump: event };
    }),
    noteRegionCompleted: assign(({ context, event }) => {
      assertEvent(event, "regionCompleted");
      const loops = context.run.loopsAt(context.position);
      const jumped = event.ending === "jumped";
      const endsStep = event.ending !== undefined && stepEnds(context, loops);
      return {
        regionIsRunning: false,
        position: context.position + (jumped ? 0 : 1),
        reentry: undefined,
        stateIsWritten: jumped,
        mayCommit: event.ending === "exited" || loops.length === 0,
        endedDepth: event.ending ? loops.length : context.endedDepth,
        pauseIsWanted: context.pauseIsWanted || endsStep,
        step: endsStep ? undefined : context.step,
      };
    }),
    readLoopState: ({ context }) => context.jump && context.run.readLoopState(context.jump),
    goBack: assign(({ event }, { entering }: { entering: boolean }) => {
      assertEvent(event, "loopStateRead");
      const { position, reentry } = event;
      return {
        position,
        reentry,
        jump: undefined,
        stateIsWritten: false,
        regionIsRunning: entering,
        mayCommit: !entering,
      };
    }),
    commit: ({ context: { run, position, reentry } }) => run.commit({ position, reentry }),
    noteCommitted: assign({ mayCommit: false }),
    noteSteering: assign(({ event }) => ({
      pauseIsWanted: event.type === "pause",
      step: event.type === "step" ? { loop: event.loop } : undefined,
    })),
    pauseRegion: ({ context }) => {
      if (context.regionIsRunning) context.run.pauseRegion(context.position);
    },
    resumeRegion: ({ context }) => context.run.resumeRegion(),
    noteFailure: assign(({ event }) => {
      assertEvent(event, "failed");
      return { failure: event.failure };
    }),
    terminate: ({ context }) => context.run.terminate(),
  },
}).createMachine({
  id: "controller",
  context: ({ input }) => ({
    ...input,
    regionIsRunning: false,
    jump: undefined,
    stateIsWritten: false,
    mayCommit: false,
    step: undefined,
    endedDepth: 0,
    failure: undefined,
  }),
  initial: "running",
  on: {
    jumpToOperatorRegion: { actions: "noteJump" },
    regionCompleted: { actions: "noteRegionCompleted" },
    pause: { actions: "noteSteering" },
    resume: { actions: "noteSteering" },
    step: { actions: "noteSteering" },
    failed: { target: ".failed", actions: "noteFailure" },
    cancel: { target: ".cancelled" },
  },
  states: {
    running: {
      on: {
        regionCompleted: [
          { guard: "bodyGoesOn", actions: ["moveOn", "enterRegion"] },
          { guard: "jumpHasArrived", target: "readingLoopState", actions: "noteRegionCompleted" },
        ],
      },
      always: [
        { guard: "jumpIsReady", target: "readingLoopState" },
        { guard: "commitIsDue", target: "committing" },
        { guard: "scheduleIsDone", target: "completed" },
        { guard: "pauseIsWanted", target: "paused", actions: "pauseRegion" },
        { guard: "isBetweenRegions", actions: ["enterRegion", "noteEntered"] },
      ],
    },
    readingLoopState: {
      entry: "readLoopState",
      on: {
        loopStateRead: [
          {
            guard: "nothingIntervenes",
            target: "running",
            actions: [{ type: "goBack", params: { entering: true } }, "enterRegion"],
          },
          { target: "running", actions: { type: "goBack", params: { entering: false } } },
        ],
      },
    },
    committing: {
      entry: "commit",
      on: { committed: { target: "running", actions: "noteCommitted" } },
    },
    paused: {
      always: { guard: not("pauseIsWanted"), target: "running", actions: "resumeRegion" },
    },
    completed: { type: "final", entry: "terminate" },
    failed: { type: "final", entry: "terminate" },
    cancelled: { type: "final", entry: "terminate" },
  },
});
