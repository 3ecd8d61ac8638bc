// A region coordinator's actor, with its workers and their output documents.
import type { Actor } from "xstate";
import type { ActorSystem } from "./actor-system.ts";
import { type CoordinatorEffects, coordinatorMachine } from "./coordinator-machine.ts";
import { fatal, isFatal } from "./fatal.ts";
import { Fiber, type Task, wait } from "./fiber.ts";
import type {
  ControllerToCoordinator,
  CoordinatorToController,
  CoordinatorToWorker,
  Ending,
  Enter,
  Failure,
  Jump,
  WorkerToCoordinator,
} from "./messages.ts";
import type { Network, Send } from "./network.ts";
import { provisionOutputDocument } from "./provision-output-document.ts";
import { mayRetry, type Retry, retryDelay } from "./retry.ts";
import type { RegionPlan, Schedule } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";
import { type Listener, Worker } from "./worker.ts";

export class Coordinator implements CoordinatorEffects {
  busyWorkers = 0;
  isPaused = false;
  readonly hasDependeePorts: boolean;
  /** The controller's channel to this coordinator. */
  readonly tell: Send<ControllerToCoordinator>;
  readonly #report: Send<CoordinatorToController>;
  readonly #network: Network;
  readonly #schedule: Schedule;
  readonly #position: number;
  readonly #plan: RegionPlan;
  /** An operator that may retry is a region of its own. */
  readonly #retry: Retry | undefined;
  readonly #actor: Actor<typeof coordinatorMachine>;
  readonly #fiber: Fiber;
  readonly #store: DocumentStore;
  readonly #workers: readonly Worker[];
  #entry: Enter = { type: "enter", reentry: undefined };
  #attempts = 0;
  #ending: Ending | undefined;
  #callOffWait: (() => void) | undefined;

  constructor(
    system: ActorSystem,
    schedule: Schedule,
    position: number,
    controller: Listener<CoordinatorToController | Jump>,
  ) {
    const { network } = system;
    const plan = (this.#plan = schedule.regions[position]!);
    const id = system.nameOf("coordinator", plan.id);
    this.hasDependeePorts = plan.workers.some(({ inputs }) => inputs.some((input) => input.dependee));
    this.#network = network;
    this.#schedule = schedule;
    this.#position = position;
    this.#retry = plan.workers[0]?.retry;
    this.#store = system.options.storeFor(id);
    const actor = system.spawn(coordinatorMachine, { id, parent: controller.actor, input: { region: this } });
    this.#actor = actor;
    this.#fiber = new Fiber(network, (cause) =>
      actor.send({ type: "storeFailed", failure: { cause: fatal(cause) } }),
    );
    this.tell = network.control(controller.actor.id, id, (message) => actor.send(message));
    this.#report = network.control(id, controller.actor.id, (message) => controller.receive(message));
    actor.start();

    const self: Listener<WorkerToCoordinator> = { actor, receive: (message) => actor.send(message) };
    const workers = new Map(
      plan.workers.map((each) => [each.id, new Worker(system, each, self, controller)]),
    );
    for (const worker of workers.values()) worker.connect(workers);
    this.#workers = [...workers.values()];
  }

  mayRetry(failure: Failure): boolean {
    return mayRetry(this.#retry, failure) && !isFatal(failure.cause);
  }

  maySkip({ skipsTo, cause }: Failure): boolean {
    // In a lane, the loop that skips can be one around the lane.
    return this.#exitOf(skipsTo) >= 0 && !isFatal(cause);
  }

  begin(entry: Enter): void {
    this.#entry = entry;
    this.#attempts = 0;
    this.isPaused = false;
  }

  attempt(): void {
    this.#fiber.run(this.#attempt());
  }

  startWorkers(): void {
    this.askWorkers({ type: "start" });
    this.#repeatPause();
  }

  setPaused(isPaused: boolean): void {
    this.isPaused = isPaused;
  }

  askWorkers(message: CoordinatorToWorker): void {
    this.busyWorkers = this.#workers.length;
    this.tellWorkers(message);
  }

  tellWorkers(message: CoordinatorToWorker): void {
    for (const worker of this.#workers) worker.tell(message);
  }

  countWorker(ending: Ending | undefined): void {
    this.busyWorkers -= 1;
    this.#ending ??= ending;
  }

  complete(): void {
    const ending = this.#ending;
    const { releases, releasesOnExit, loops } = this.#plan;
    if (!this.#entry.keepsDocuments) {
      for (const uri of releases) this.#store.release(uri);
      if (ending !== "jumped") for (const uri of releasesOnExit) this.#store.release(uri);
    }
    const mayCommit = ending === "exited" || loops.length === 0;
    const next = { position: this.#position + 1, reentry: undefined, ended: ending && loops, mayCommit };
    this.#report({ type: "regionCompleted", ending, next });
  }

  clearChannels(): void {
    for (const worker of this.#workers) worker.clearChannels();
  }

  waitToRetry(failure: Failure): void {
    const delay = retryDelay(this.#retry!, failure, this.#network.clock.random());
    this.#callOffWait = this.#network.wait(delay, () => this.#actor.send({ type: "waited" }));
    this.#retry?.onWait?.(failure, delay);
  }

  reportAbandoned(failure: Failure): void {
    const position = this.#exitOf(failure.skipsTo);
    this.#report({
      type: "regionAbandoned",
      next: { position, reentry: undefined, skipped: failure, mayCommit: false },
    });
  }

  reportParked(): void {
    this.#report({
      type: "regionParked",
      next: { position: this.#position, reentry: this.#entry.reentry, mayCommit: true },
    });
  }

  reportFailed(failure: Failure): void {
    this.#report({ type: "failed", failure });
  }

  stop(): void {
    this.#fiber.stop();
    this.#callOffWait?.();
  }

  /** The position of a loop's last region, or -1. */
  #exitOf(loop: string | undefined): number {
    return loop === undefined
      ? -1
      : this.#schedule.regions.findLastIndex(({ loops }) => loops.at(-1) === loop);
  }

  /** Only a running worker can pause, so a pause that came before that is said again. */
  #repeatPause(): void {
    if (this.isPaused) this.tellWorkers({ type: "pause" });
  }

  *#attempt(): Task {
    const store = this.#store;
    const exists = (uri: string): boolean => store.exists(uri);
    const create = (uri: string): ReturnType<DocumentStore["create"]> => store.create(uri);
    for (const { output, reusesOutputStorageOnReExecution, keepsLastRun } of this.#plan.workers) {
      if (!output) continue;
      const reuse = reusesOutputStorageOnReExecution || keepsLastRun;
      yield* wait(provisionOutputDocument(output.result, reuse, exists, create));
      yield* wait(provisionOutputDocument(output.state, reuse, exists, (uri) => store.writeState(uri, [])));
      if (output.failures) yield* wait(provisionOutputDocument(output.failures, reuse, exists, create));
    }
    this.#ending = undefined;
    this.askWorkers({
      type: "initialize",
      loopStartStateUris: this.#schedule.loopStartStateUris,
      reentry: this.#entry.reentry,
      skipped: this.#entry.skipped,
      attempt: ++this.#attempts,
      startsAtOnce: !this.hasDependeePorts,
    });
    if (!this.hasDependeePorts) this.#repeatPause();
  }
}
