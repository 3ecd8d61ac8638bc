// The pool of one entry into a concurrent loop. Its lanes work ahead in any order, and it lets Loop Start through
// for one iteration after another.
import { setup } from "xstate";

/** What the machine can ask, and have done. */
export interface PoolEffects {
  /** Whether the iteration that Loop Start wants is the entry's last. */
  readonly wantsLast: boolean;
  openLanes(): void;
  /** Gives each free lane an iteration, while there is one that may start. */
  deal(): void;
  /** Tells the machine how it stands with the wanted iteration, unless that is simply under way. */
  look(): void;
  commit(): void;
  closeLanes(): void;
  /** Ends Loop Start's wait. */
  letThrough(): void;
}

export interface PoolEvent {
  readonly type:
    /** From Loop Start, and from whoever ends the entry. */
    | "wanted"
    | "left"
    /** A lane has ended an iteration, an answer has come, a reader has caught up, or a pause is over. */
    | "moved"
    /** What `look` finds. The iteration is `stuck` if it is parked and nothing else can be done. */
    | "finished"
    | "failed"
    | "stuck"
    | "commitIsDue"
    /** How the pool's own work has ended. */
    | "opened"
    | "committed"
    | "closed"
    | "threw";
}

type Context = { readonly pool: PoolEffects };

export const poolMachine = setup({
  types: {
    context: {} as Context,
    input: {} as Context,
    events: {} as PoolEvent,
    tags: {} as "holdsLoopStart",
  },
  guards: { wantsLast: ({ context }) => context.pool.wantsLast },
  actions: {
    openLanes: ({ context }) => context.pool.openLanes(),
    deal: ({ context }) => context.pool.deal(),
    look: ({ context }) => context.pool.look(),
    commit: ({ context }) => context.pool.commit(),
    closeLanes: ({ context }) => context.pool.closeLanes(),
    letThrough: ({ context }) => context.pool.letThrough(),
  },
}).createMachine({
  id: "pool",
  context: ({ input }) => input,
  initial: "opening",
  on: { threw: ".broken", left: ".closed" },
  states: {
    opening: { tags: "holdsLoopStart", entry: "openLanes", on: { opened: "awaitingLanes" } },
    awaitingLanes: {
      tags: "holdsLoopStart",
      entry: ["deal", "look"],
      on: {
        moved: { actions: ["deal", "look"] },
        finished: [{ guard: "wantsLast", target: "closing" }, { target: "awaitingLoopEnd" }],
        failed: "closing",
        stuck: "parked",
        commitIsDue: "committing",
      },
    },
    // Behind a slow iteration the controller comes to no boundary, so the pool commits what is finished ahead.
    committing: {
      tags: "holdsLoopStart",
      entry: "commit",
      on: { moved: { actions: "deal" }, committed: "awaitingLanes" },
    },
    awaitingLoopEnd: { entry: "letThrough", on: { moved: { actions: "deal" }, wanted: "awaitingLanes" } },
    closing: { tags: "holdsLoopStart", entry: "closeLanes", on: { closed: "closed" } },
    // It starts nothing meanwhile, since the run may be about to end.
    parked: { entry: "letThrough", on: { wanted: "awaitingLanes" } },
    closed: { type: "final", entry: "letThrough" },
    broken: { type: "final", entry: "letThrough" },
  },
});
