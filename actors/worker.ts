// A worker's actor, with its operator, ports and channels. The machine says when; this does it.
import type { Actor, AnyActorRef } from "xstate";
import type { ActorSystem } from "./actor-system.ts";
import { DataChannel } from "./data-channel.ts";
import { Fiber, type Task } from "./fiber.ts";
import { InputPorts } from "./input-ports.ts";
import type { CoordinatorToWorker, Initialize, Jump, WorkerToCoordinator } from "./messages.ts";
import type { Send } from "./network.ts";
import { OutputPort } from "./output-port.ts";
import { Pacer } from "./pacer.ts";
import { type Assignment, runOperator } from "./run-operator.ts";
import type { WorkerPlan } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";
import { type WorkerEffects, workerMachine } from "./worker-machine.ts";

export interface Listener<M> {
  readonly actor: AnyActorRef;
  receive(message: M): void;
}

export class Worker implements WorkerEffects {
  readonly id: string;
  /** The coordinator's channel to this worker. */
  readonly tell: Send<CoordinatorToWorker>;
  readonly report: Send<WorkerToCoordinator>;
  readonly #system: ActorSystem;
  readonly #plan: WorkerPlan;
  readonly #actor: Actor<typeof workerMachine>;
  readonly #fiber: Fiber;
  readonly #store: DocumentStore;
  readonly #inputs: InputPorts;
  readonly #output: OutputPort;
  readonly #sendJump: Send<Jump>;
  #assignment: Assignment | undefined;

  constructor(
    system: ActorSystem,
    plan: WorkerPlan,
    coordinator: Listener<WorkerToCoordinator>,
    controller: Listener<Jump>,
  ) {
    const { network } = system;
    const id = (this.id = system.nameOf("worker", plan.id));
    const pacer = new Pacer(network, this);
    this.#system = system;
    this.#plan = plan;
    this.#store = system.options.storeFor(id);
    this.#inputs = new InputPorts(this.#store, pacer);
    this.#output = new OutputPort(this.#store, pacer, plan.output);
    this.#fiber = new Fiber(network, (cause) => {
      const failure = { cause, operator: plan.operator, state: this.#assignment?.state };
      this.#actor.send({ type: "threw", failure });
    });
    this.tell = network.control(coordinator.actor.id, id, (message) => this.#actor.send(message));
    this.report = network.control(id, coordinator.actor.id, (message) => coordinator.receive(message));
    this.#sendJump = network.control(id, controller.actor.id, (message) => controller.receive(message));
    this.#actor = system.spawn(workerMachine, {
      id,
      parent: coordinator.actor,
      input: { worker: this },
    });
    this.#actor.start();
  }

  /** Attaches the inputs: documents, or channels from the region's other workers. */
  connect(workers: ReadonlyMap<string, Worker>): void {
    for (const input of this.#plan.inputs) {
      const sender = workers.get(input.from);
      if (input.documents) this.#inputs.addDocuments(input, input.documents);
      else if (sender) {
        const { network, options } = this.#system;
        const channel = new DataChannel(network, sender, this, options.channelCapacity ?? 16);
        sender.#output.addChannel(channel);
        this.#inputs.addChannel(channel);
      } else throw new Error(`${input.from} streams to ${this.#plan.id} from another region`);
    }
  }

  initialize(initialize: Initialize): void {
    this.#assignment = {
      plan: this.#plan,
      inputs: this.#inputs,
      output: this.#output,
      store: this.#store,
      sendJump: this.#sendJump,
      initialize,
      dependees: [],
      state: undefined,
    };
  }

  readDependeePorts(): void {
    if (this.#assignment) this.#fiber.run(this.#readDependeePorts(this.#assignment));
  }

  run(): void {
    if (this.#assignment) this.#fiber.run(this.#run(this.#assignment));
  }

  wake(): void {
    this.#fiber.wake();
  }

  pause(): void {
    this.#fiber.pause();
  }

  resume(): void {
    this.#fiber.resume();
  }

  stop(): void {
    this.#fiber.stop();
  }

  *#readDependeePorts(assignment: Assignment): Task {
    assignment.dependees = yield* this.#inputs.dependees();
    this.report({ type: "dependeePortsCompleted" });
  }

  *#run(assignment: Assignment): Task {
    const ending = yield* runOperator(assignment);
    this.#assignment = undefined;
    this.#actor.send({ type: "finished", ending });
  }
}
