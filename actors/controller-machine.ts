// The controller plays the schedule from left to right. It goes back to a Loop Start when a Loop End says so,
// and forward to a Loop End when an iteration is skipped. Once a region has parked the run is out of order, and
// each next region has to be looked for: the earliest that has an answer by now, or needs none.
import { assertEvent, assign, setup } from "xstate";
import type { Boundary, ClientToController, CoordinatorToController, Failure, Jump } from "./messages.ts";

/** What the machine can ask, and have done. */
export interface ControllerEffects {
  readonly regionCount: number;
  readonly itinerary: {
    readonly isInOrder: boolean;
    readonly hasAnswers: boolean;
    noteAnswer(): void;
    park(place: Boundary): void;
  };
  commitIsDue(next: Boundary): boolean;
  /** Whether the iteration that ended here had no iteration of another loop inside it. */
  isInnermost(next: Boundary): boolean;
  enter(next: Boundary): void;
  /** Out of order: notes that the region at hand has completed, with a jump or without. */
  leave(next: Boundary): void;
  findRegion(next: Boundary): void;
  /** Releases the documents of the regions that a skip passes over. */
  passOver(next: Boundary): void;
  keepJump(jump: Jump): void;
  readLoopState(): void;
  commit(next: Boundary, mustLast: boolean): void;
  tellRegion(message: { readonly type: "pause" | "resume" }): void;
  /** What is at work outside these actors, such as lanes. The run is not at rest until that is. */
  pauseOthers(): void;
  resumeOthers(): void;
  terminate(): void;
}

export type ControllerEvent =
  | ClientToController
  | CoordinatorToController
  | Jump
  | { readonly type: "start" | "loopStateRead" | "passedOver" | "committed"; readonly next: Boundary }
  | { readonly type: "regionFound" | "nothingCanRun"; readonly next: Boundary }
  /** No message is on its way, and no operator is at work. */
  | { readonly type: "cameToRest" };

interface Context {
  readonly run: ControllerEffects;
  /** Where to pause: at once, or after an iteration of this loop or else of the innermost one. */
  readonly stop: "now" | { readonly loop: string | undefined } | undefined;
  /** Where a run that paused or parked between two regions goes on. */
  readonly next: Boundary | undefined;
  readonly failure: Failure | undefined;
}

type Seen = { readonly context: Context; readonly event: ControllerEvent };

const nextOf = ({ context, event }: Seen): Boundary => ("next" in event ? event.next : context.next!);

function mustPause(seen: Seen): boolean {
  const { run, stop } = seen.context;
  if (typeof stop !== "object") return stop === "now";
  const next = nextOf(seen);
  return stop.loop === undefined ? run.isInnermost(next) : stop.loop === next.ended?.at(-1);
}

const goOn = [
  { guard: "scheduleIsDone", target: "completed" },
  { guard: "mustPause", target: "pausing", actions: "noteNext" },
  { target: "running", actions: "enter" },
] as const;
const commitOrGoOn = [{ guard: "commitIsDue", target: "committing" }, ...goOn] as const;
const leaveRegion = [
  { guard: "isOutOfOrder", target: "findingRegion", actions: "leave" },
  ...commitOrGoOn,
] as const;

/** What a region that is at work can report, whether or not it has been told to pause. */
const regionReports = {
  regionCompleted: [{ guard: "jumped", target: "awaitingJump" }, ...leaveRegion],
  jumpToOperatorRegion: { target: "awaitingWrite", actions: "keepJump" },
  regionAbandoned: { target: "skipping" },
  regionParked: { target: "findingRegion", actions: "setAside" },
} as const;

const steerOn = <const T>(actions: T) =>
  ({ resume: { target: "running", actions }, step: { target: "running", actions } }) as const;

export const controllerMachine = setup({
  types: { context: {} as Context, input: {} as Pick<Context, "run">, events: {} as ControllerEvent },
  guards: {
    jumped: ({ event }) => event.type === "regionCompleted" && event.ending === "jumped",
    commitIsDue: (seen) => nextOf(seen).mayCommit && seen.context.run.commitIsDue(nextOf(seen)),
    mayCommit: (seen) => nextOf(seen).mayCommit,
    scheduleIsDone: (seen) => nextOf(seen).position === seen.context.run.regionCount,
    isOutOfOrder: ({ context }) => !context.run.itinerary.isInOrder,
    hasAnswers: ({ context }) => context.run.itinerary.hasAnswers,
    mustPause,
  },
  actions: {
    enter: (seen) => seen.context.run.enter(nextOf(seen)),
    leave: (seen) => seen.context.run.leave(nextOf(seen)),
    setAside: (seen) => seen.context.run.itinerary.park(nextOf(seen)),
    noteAnswer: ({ context }) => context.run.itinerary.noteAnswer(),
    findRegion: (seen) => seen.context.run.findRegion(nextOf(seen)),
    passOver: (seen) => seen.context.run.passOver(nextOf(seen)),
    keepJump: ({ context, event }) => {
      assertEvent(event, "jumpToOperatorRegion");
      context.run.keepJump(event);
    },
    readLoopState: ({ context }) => context.run.readLoopState(),
    commit: (seen) =>
      seen.context.run.commit(
        nextOf(seen),
        seen.event.type === "nothingCanRun" || seen.event.type === "commit",
      ),
    pauseRegion: ({ context }) => context.run.tellRegion({ type: "pause" }),
    resumeRegion: ({ context }) => context.run.tellRegion({ type: "resume" }),
    pauseOthers: ({ context }) => context.run.pauseOthers(),
    resumeOthers: ({ context }) => context.run.resumeOthers(),
    noteNext: assign((seen) => ({ next: nextOf(seen) })),
    noteStop: assign(({ event }) => ({
      stop:
        event.type === "step" ? { loop: event.loop } : event.type === "pause" ? ("now" as const) : undefined,
    })),
    noteFailure: assign(({ event }) => {
      assertEvent(event, "failed");
      return { failure: event.failure };
    }),
    terminate: ({ context }) => context.run.terminate(),
  },
}).createMachine({
  id: "controller",
  context: ({ input }) => ({ ...input, stop: undefined, next: undefined, failure: undefined }),
  initial: "starting",
  on: {
    pause: { actions: "noteStop" },
    resume: { actions: ["noteStop", "resumeOthers"] },
    step: { actions: ["noteStop", "resumeOthers"] },
    answered: { actions: "noteAnswer" },
    failed: { target: ".failed", actions: "noteFailure" },
    cancel: { target: ".cancelled" },
  },
  states: {
    starting: { on: { start: [{ guard: "isOutOfOrder", target: "findingRegion" }, ...goOn] } },
    running: {
      on: { ...regionReports, pause: { target: "pausingRegion", actions: ["noteStop", "pauseRegion"] } },
    },
    // A jump takes two facts, which arrive in either order: the DCM, and word that the state is written.
    awaitingWrite: { on: { regionCompleted: "readingLoopState" } },
    awaitingJump: { on: { jumpToOperatorRegion: { target: "readingLoopState", actions: "keepJump" } } },
    readingLoopState: { entry: "readLoopState", on: { loopStateRead: leaveRegion } },
    skipping: { entry: "passOver", on: { passedOver: goOn } },
    findingRegion: {
      entry: "findRegion",
      on: { regionFound: commitOrGoOn, nothingCanRun: { target: "parking", actions: "noteNext" } },
    },
    committing: { entry: "commit", on: { committed: goOn } },
    pausingRegion: {
      entry: "pauseOthers",
      on: {
        ...regionReports,
        ...steerOn(["noteStop", "resumeOthers", "resumeRegion"]),
        // Only the write is left, and the pause comes after it.
        jumpToOperatorRegion: { target: "awaitingWrite", actions: ["keepJump", "resumeRegion"] },
        cameToRest: "regionPaused",
      },
    },
    regionPaused: {
      on: steerOn(["noteStop", "resumeOthers", "resumeRegion"]),
    },
    pausing: {
      entry: "pauseOthers",
      on: { ...steerOn(["noteStop", "resumeOthers", "enter"]), cameToRest: "paused" },
    },
    paused: {
      on: {
        ...steerOn(["noteStop", "resumeOthers", "enter"]),
        commit: { guard: "mayCommit", target: "committing" },
      },
    },
    parking: { entry: "commit", on: { committed: "parked" } },
    // Word of an answer may still be on its way.
    parked: { on: { cameToRest: [{ guard: "hasAnswers", target: "findingRegion" }, { target: "waiting" }] } },
    completed: { type: "final", entry: "terminate" },
    waiting: { type: "final", entry: "terminate" },
    failed: { type: "final", entry: "terminate" },
    cancelled: { type: "final", entry: "terminate" },
  },
});
