// A region coordinator's actor, with its workers and their output documents.
import type { Actor } from "xstate";
import type { ActorSystem } from "./actor-system.ts";
import { type CoordinatorEffects, coordinatorMachine } from "./coordinator-machine.ts";
import { Fiber, type Task, wait } from "./fiber.ts";
import type {
  ControllerToCoordinator,
  CoordinatorToController,
  CoordinatorToWorker,
  Ending,
  Jump,
  StampedState,
  WorkerToCoordinator,
} from "./messages.ts";
import type { Send } from "./network.ts";
import { provisionOutputDocument } from "./provision-output-document.ts";
import type { RegionPlan } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";
import { type Listener, Worker } from "./worker.ts";

export class Coordinator implements CoordinatorEffects {
  busyWorkers = 0;
  readonly hasDependeePorts: boolean;
  /** The controller's channel to this coordinator. */
  readonly tell: Send<ControllerToCoordinator>;
  readonly report: Send<CoordinatorToController>;
  readonly #loopStartStateUris: ReadonlyMap<string, string>;
  readonly #plan: RegionPlan;
  readonly #actor: Actor<typeof coordinatorMachine>;
  readonly #fiber: Fiber;
  readonly #store: DocumentStore;
  readonly #workers: readonly Worker[];
  #ending: Ending | undefined;

  constructor(
    system: ActorSystem,
    plan: RegionPlan,
    loopStartStateUris: ReadonlyMap<string, string>,
    controller: Listener<CoordinatorToController | Jump>,
  ) {
    const { network } = system;
    const id = system.nameOf("coordinator", plan.id);
    this.hasDependeePorts = plan.workers.some(({ inputs }) => inputs.some((input) => input.dependee));
    this.#loopStartStateUris = loopStartStateUris;
    this.#plan = plan;
    this.#store = system.options.storeFor(id);
    const actor = system.spawn(coordinatorMachine, {
      id,
      parent: controller.actor,
      input: { region: this },
    });
    this.#actor = actor;
    this.#fiber = new Fiber(network, (cause) => actor.send({ type: "failed", failure: { cause } }));
    this.tell = network.control(controller.actor.id, id, (message) => actor.send(message));
    this.report = network.control(id, controller.actor.id, (message) => controller.receive(message));
    actor.start();

    const self: Listener<WorkerToCoordinator> = { actor, receive: (message) => actor.send(message) };
    const workers = new Map(
      plan.workers.map((each) => [each.id, new Worker(system, each, self, controller)]),
    );
    for (const worker of workers.values()) worker.connect(workers);
    this.#workers = [...workers.values()];
  }

  provision(reentry: StampedState | undefined): void {
    this.#fiber.run(this.#provision(reentry));
  }

  initializeWorkers(reentry: StampedState | undefined): void {
    this.busyWorkers = this.#workers.length;
    this.#ending = undefined;
    this.tellWorkers({
      type: "initialize",
      loopStartStateUris: this.#loopStartStateUris,
      reentry,
      startsAtOnce: !this.hasDependeePorts,
    });
  }

  startWorkers(): void {
    this.busyWorkers = this.#workers.length;
    this.tellWorkers({ type: "start" });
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
    for (const uri of this.#plan.releases) this.#store.release(uri);
    if (ending !== "jumped") for (const uri of this.#plan.releasesOnExit) this.#store.release(uri);
    this.report({ type: "regionCompleted", ending });
  }

  stop(): void {
    this.#fiber.stop();
  }

  *#provision(reentry: StampedState | undefined): Task {
    const store = this.#store;
    const exists = (uri: string): boolean => store.exists(uri);
    for (const { output, reusesOutputStorageOnReExecution, keepsLastRun } of this.#plan.workers) {
      if (!output) continue;
      const reuse = reusesOutputStorageOnReExecution || keepsLastRun;
      yield* wait(provisionOutputDocument(output.result, reuse, exists, (uri) => store.create(uri)));
      yield* wait(provisionOutputDocument(output.state, reuse, exists, (uri) => store.writeState(uri, [])));
    }
    this.#actor.send({ type: "provisioned", reentry });
  }
}
