// The controller's actor, with the region coordinators under it. The loop-back's step 5 is here.
import type { Actor } from "xstate";
import type { ActorSystem } from "./actor-system.ts";
import { type ControllerEffects, controllerMachine } from "./controller-machine.ts";
import { Coordinator } from "./coordinator.ts";
import { Fiber, type Task, wait } from "./fiber.ts";
import type { CoordinatorToController, Jump } from "./messages.ts";
import type { Schedule } from "./schedule.ts";
import type { Checkpoint, Committer, DocumentStore } from "./store.ts";
import type { Listener } from "./worker.ts";

export interface ControllerOptions {
  /** Where to begin, if not at the beginning. */
  readonly from?: Checkpoint | undefined;
  readonly paused?: boolean | undefined;
  readonly committer?: Committer | undefined;
}

export class Controller implements ControllerEffects {
  readonly regionCount: number;
  readonly #schedule: Schedule;
  readonly #actor: Actor<typeof controllerMachine>;
  readonly #fiber: Fiber;
  readonly #store: DocumentStore;
  readonly #committer: Committer | undefined;
  readonly #coordinators: Coordinator[] = [];
  readonly #loopStartPositions = new Map<string, number>();
  #pausedRegion: Coordinator | undefined;

  constructor(
    system: ActorSystem,
    schedule: Schedule,
    { from, paused = false, committer }: ControllerOptions,
  ) {
    const id = system.nameOf("controller");
    const { regions } = schedule;
    this.regionCount = regions.length;
    this.#schedule = schedule;
    this.#store = system.options.storeFor(id);
    this.#committer = committer;
    const input = { run: this, position: from?.position ?? 0, reentry: from?.reentry, pauseIsWanted: paused };
    const actor = system.spawn(controllerMachine, { id, input });
    this.#actor = actor;
    this.#fiber = new Fiber(system.network, (cause) => actor.send({ type: "failed", failure: { cause } }));

    const self: Listener<CoordinatorToController | Jump> = {
      actor,
      receive: (message) => this.receive(message),
    };
    for (const [position, region] of regions.entries()) {
      this.#coordinators.push(new Coordinator(system, region, schedule.loopStartStateUris, self));
      for (const worker of region.workers) {
        if (worker.role.kind === "loopStart") this.#loopStartPositions.set(worker.id, position);
      }
    }
  }

  get actor(): Actor<typeof controllerMachine> {
    return this.#actor;
  }

  /** Messages can still be on their way when the run has ended, and then mean nothing. */
  receive(message: Parameters<Actor<typeof controllerMachine>["send"]>[0]): void {
    if (this.#actor.getSnapshot().status === "active") this.#actor.send(message);
  }

  loopsAt(position: number): readonly string[] {
    return this.#schedule.regions[position]?.loops ?? [];
  }

  commitIsDue(): boolean {
    return this.#committer?.isDue() ?? false;
  }

  enter({ position, reentry }: Checkpoint): void {
    this.#coordinators[position]?.tell({ type: "enter", reentry });
  }

  pauseRegion(position: number): void {
    this.#pausedRegion = this.#coordinators[position];
    this.#pausedRegion?.tell({ type: "pause" });
  }

  resumeRegion(): void {
    this.#pausedRegion?.tell({ type: "resume" });
    this.#pausedRegion = undefined;
  }

  readLoopState(jump: Jump): void {
    this.#fiber.run(this.#readLoopState(jump));
  }

  commit(checkpoint: Checkpoint): void {
    this.#fiber.run(this.#commit(checkpoint));
  }

  terminate(): void {
    this.#fiber.stop();
    for (const coordinator of this.#coordinators) coordinator.tell({ type: "terminate" });
  }

  *#readLoopState({ loopStart, iteration }: Jump): Task {
    const address = this.#schedule.loopStartStateUris.get(loopStart);
    const position = this.#loopStartPositions.get(loopStart);
    const [reentry] = address === undefined ? [] : yield* wait(this.#store.readState(address));
    if (
      position === undefined ||
      reentry?.loop_start_id !== loopStart ||
      reentry.content.iteration !== iteration
    ) {
      throw new Error(
        `the state of ${JSON.stringify(loopStart)} for iteration ${iteration} is missing or stale`,
      );
    }
    this.#actor.send({ type: "loopStateRead", position, reentry });
  }

  *#commit(checkpoint: Checkpoint): Task {
    yield* wait(this.#committer?.commit(checkpoint));
    this.#actor.send({ type: "committed" });
  }
}
