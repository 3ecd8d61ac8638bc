// The controller's actor, with the region coordinators under it. The loop-back's step 5 is here.
import type { Actor } from "xstate";
import type { ActorSystem } from "./actor-system.ts";
import { type ControllerEffects, type ControllerEvent, controllerMachine } from "./controller-machine.ts";
import { Coordinator } from "./coordinator.ts";
import { fatal } from "./fatal.ts";
import { Fiber, type Task, wait } from "./fiber.ts";
import { Itinerary } from "./controller-itinerary.ts";
import type { Boundary, Jump } from "./messages.ts";
import type { Schedule } from "./schedule.ts";
import type { Checkpoint, Committer, DocumentStore } from "./store.ts";

export interface ControllerOptions {
  /** Where to begin, if not at the beginning. */
  readonly from?: Checkpoint | undefined;
  readonly committer?: Committer | undefined;
  /** The actors are not paused until what this gives has settled. */
  readonly onPausing?: () => PromiseLike<unknown> | undefined;
  readonly onResuming?: () => void;
}

export class Controller implements ControllerEffects {
  readonly regionCount: number;
  readonly itinerary: Itinerary;
  readonly actor: Actor<typeof controllerMachine>;
  readonly #schedule: Schedule;
  readonly #options: ControllerOptions;
  readonly #fiber: Fiber;
  /** Waits for what is at work outside these actors, such as lanes, to pause too. */
  readonly #pausing: Fiber;
  readonly #store: DocumentStore;
  readonly #coordinators: readonly Coordinator[];
  readonly #loopStartPositions = new Map<string, number>();
  /** Of the region that was entered last. */
  #position = 0;
  /** Of the iteration that ended last. */
  #endedDepth = 0;
  #jump: Jump | undefined;
  #asked: { readonly at: Boundary; readonly isDue: boolean } | undefined;

  constructor(system: ActorSystem, schedule: Schedule, options: ControllerOptions) {
    const id = system.nameOf("controller");
    const fail = (cause: unknown): void => this.receive({ type: "failed", failure: { cause: fatal(cause) } });
    this.regionCount = schedule.regions.length;
    this.itinerary = new Itinerary(schedule.regions, options.from);
    this.#schedule = schedule;
    this.#options = options;
    this.#store = system.options.storeFor(id);
    this.#fiber = new Fiber(system.network, fail);
    this.#pausing = new Fiber(system.network, fail);
    this.actor = system.spawn(controllerMachine, { id, input: { run: this } });
    this.#coordinators = schedule.regions.map(({ workers }, position) => {
      for (const { id, role } of workers)
        if (role.kind === "loopStart") this.#loopStartPositions.set(id, position);
      return new Coordinator(system, schedule, position, this);
    });
  }

  /** Messages can still be on their way when the run has ended, and then mean nothing. */
  receive(message: ControllerEvent): void {
    if (this.actor.getSnapshot().status === "active") this.actor.send(message);
  }

  /** A guard can be asked twice and must say the same, which a store's clock would not. */
  commitIsDue(next: Boundary): boolean {
    const { committer } = this.#options;
    if (!committer) return false;
    if (this.#asked?.at !== next) this.#asked = { at: next, isDue: committer.isDue(next.position) };
    return this.#asked.isDue;
  }

  isInnermost({ ended }: Boundary): boolean {
    return ended !== undefined && ended.length >= this.#endedDepth;
  }

  enter({ position, reentry, skipped, ended }: Boundary): void {
    this.#position = position;
    if (ended) this.#endedDepth = ended.length;
    this.itinerary.noteEntry();
    const keepsDocuments = !this.itinerary.isInOrder;
    this.#coordinators[position]?.tell({ type: "enter", reentry, skipped, keepsDocuments });
  }

  leave({ position, reentry }: Boundary): void {
    if (reentry) this.itinerary.mark(position, this.#position, false);
    else this.itinerary.mark(this.#position, position, true);
  }

  findRegion(next: Boundary): void {
    const found = this.itinerary.take(next);
    const place = found ?? this.itinerary.first;
    for (const position of this.itinerary.catchUp(place)) this.#release(position);
    this.actor.send({
      type: found ? "regionFound" : "nothingCanRun",
      next: { ...next, position: place.position, reentry: place.reentry },
    });
  }

  passOver(next: Boundary): void {
    if (this.itinerary.isInOrder) {
      for (let position = this.#position; position < next.position; position++) this.#release(position);
    } else {
      const loop = this.#schedule.regions[next.position]!.loops.at(-1)!;
      this.itinerary.mark(this.#loopStartPositions.get(loop)!, next.position, true);
    }
    this.actor.send({ type: "passedOver", next });
  }

  keepJump(jump: Jump): void {
    this.#jump = jump;
  }

  readLoopState(): void {
    this.#fiber.run(this.#readLoopState(this.#jump!));
  }

  commit(next: Boundary, mustLast: boolean): void {
    this.#fiber.run(this.#commit(next, mustLast));
  }

  tellRegion(message: { readonly type: "pause" | "resume" }): void {
    this.#coordinators[this.#position]?.tell(message);
  }

  pauseOthers(): void {
    this.#pausing.stop();
    this.#pausing.run(wait(this.#options.onPausing?.()) as Task);
  }

  resumeOthers(): void {
    this.#pausing.stop();
    this.#options.onResuming?.();
  }

  terminate(): void {
    this.#fiber.stop();
    this.#pausing.stop();
    for (const coordinator of this.#coordinators) coordinator.tell({ type: "terminate" });
  }

  #release(position: number): void {
    const { releases, releasesOnExit } = this.#schedule.regions[position]!;
    for (const uri of [...releases, ...releasesOnExit]) this.#store.release(uri);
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
    const ended = this.#schedule.regions[position]?.loops;
    this.actor.send({ type: "loopStateRead", next: { position, reentry, ended, mayCommit: true } });
  }

  *#commit(next: Boundary, mustLast: boolean): Task {
    yield* wait(this.#options.committer?.commit(this.itinerary.checkpointAt(next), mustLast));
    this.actor.send({ type: "committed", next });
  }
}
