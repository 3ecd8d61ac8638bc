// A worker's actor, with its operator, ports and channels. The machine says when; this does it.
import type { Actor, AnyActorRef } from "xstate";
import type { ActorSystem } from "./actor-system.ts";
import { DataChannel } from "./data-channel.ts";
import { Deadline } from "./deadline.ts";
import { abandonedForNow, type Sender, SentErrands } from "./errands.ts";
import { isFatal } from "./fatal.ts";
import { type GuardedStore, guardedStore } from "./guarded-store.ts";
import { Fiber, SLEEP, type Task, wait } from "./fiber.ts";
import { InputPorts } from "./input-ports.ts";
import type {
  CoordinatorToWorker,
  Ending,
  Failure,
  Initialize,
  Jump,
  WorkerToCoordinator,
} from "./messages.ts";
import type { Send } from "./network.ts";
import { OutputPort } from "./output-port.ts";
import { Pacer } from "./pacer.ts";
import { RefusedRows } from "./refused-rows.ts";
import { giveUp, mayRetry } from "./retry.ts";
import { type Assignment, runOperator } from "./run-operator.ts";
import type { Gate, Wait, WorkerPlan } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";
import { type WorkerEffects, workerMachine } from "./worker-machine.ts";

export interface Listener<M> {
  readonly actor: AnyActorRef;
  receive(message: M): void;
}

export class Worker implements WorkerEffects, Sender {
  readonly id: string;
  /** The coordinator's channel to this worker. */
  readonly tell: Send<CoordinatorToWorker>;
  readonly report: Send<WorkerToCoordinator>;
  readonly #system: ActorSystem;
  readonly #plan: WorkerPlan;
  readonly #actor: Actor<typeof workerMachine>;
  readonly #fiber: Fiber;
  readonly #store: DocumentStore & Partial<GuardedStore>;
  readonly #inputs: InputPorts;
  readonly #inputsOnSkip: InputPorts;
  readonly #output: OutputPort;
  readonly #sendJump: Send<Jump>;
  readonly #deadline: Deadline | undefined;
  readonly #errands: SentErrands;
  #resumeTimeout: (() => void) | undefined;
  #assignment: Assignment | undefined;
  #callOffWait: (() => void) | undefined;

  constructor(
    system: ActorSystem,
    plan: WorkerPlan,
    coordinator: Listener<WorkerToCoordinator>,
    controller: Listener<Jump>,
  ) {
    const { network } = system;
    const id = (this.id = system.nameOf("worker", plan.id));
    const pacer = new Pacer(network, this);
    const store = system.options.storeFor(id);
    this.#system = system;
    this.#plan = plan;
    this.#store = plan.retry || plan.skipsTo !== undefined ? guardedStore(store) : store;
    this.#inputs = new InputPorts(this.#store, pacer);
    this.#inputsOnSkip = new InputPorts(this.#store, pacer);
    this.#output = new OutputPort(this.#store, pacer, plan.output);
    this.#fiber = new Fiber(network, (cause) => this.#fail(cause));
    this.#errands = new SentErrands(network, id, this);
    if (plan.timeout !== undefined)
      this.#deadline = new Deadline(network, plan.timeout, () => this.#timeOut());
    this.tell = network.control(coordinator.actor.id, id, (message) => this.#actor.send(message));
    this.report = network.control(id, coordinator.actor.id, (message) => coordinator.receive(message));
    this.#sendJump = network.control(id, controller.actor.id, (message) => controller.receive(message));
    this.#actor = system.spawn(workerMachine, { id, parent: coordinator.actor, input: { worker: this } });
    this.#actor.start();
  }

  get isWaiting(): boolean {
    return this.#callOffWait !== undefined || this.#errands.isAtRest;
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
    for (const input of this.#plan.inputsOnSkip ?? [])
      this.#inputsOnSkip.addDocuments(input, input.documents);
  }

  initialize(initialize: Initialize): void {
    this.#errands.reopen();
    this.#assignment = {
      plan: this.#plan,
      inputs: initialize.skipped ? this.#inputsOnSkip : this.#inputs,
      output: this.#output,
      store: this.#store,
      sendJump: this.#sendJump,
      passGate: this.#passGate,
      deadline: this.#deadline,
      errands: this.#errands,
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
    this.#deadline?.setPaused(true);
    this.#errands.setPaused(true);
  }

  resume(): void {
    this.#deadline?.setPaused(false);
    this.#errands.setPaused(false);
    this.#fiber.resume();
  }

  abandon(failure: Failure): void {
    this.stop(failure.cause);
    this.#errands.setPaused(false);
    this.#fiber.resume();
    this.#fiber.run(this.#letGo(failure));
  }

  clearChannels(): void {
    this.#inputs.clear();
  }

  rest(reason: string | undefined): void {
    this.#resumeTimeout?.();
    this.#resumeTimeout = reason === undefined ? undefined : this.#deadline?.suspend();
    this.#system.options.onRest?.(this.id, reason !== undefined);
    this.#actor.send(reason === undefined ? { type: "waited" } : { type: "wait", reason });
    this.#fiber.rest(reason !== undefined);
  }

  park(): void {
    this.stop(abandonedForNow());
    this.#actor.send({ type: "park" });
  }

  fail(cause: unknown): void {
    // The run is not at rest while a call to the store is under way, even one that nothing waits for.
    if (this.#store.pending) this.#system.network.track(this.#store.pending);
    this.#fiber.stop();
    if (this.#callOffWait) this.#endWait();
    this.#fail(cause);
  }

  stop(cause?: unknown): void {
    this.#fiber.stop();
    this.#errands.abandon(cause);
    this.#deadline?.stop();
    this.#callOffWait?.();
    this.#callOffWait = undefined;
  }

  *#readDependeePorts(assignment: Assignment): Task {
    assignment.dependees = yield* this.#inputs.dependees();
    this.report({ type: "dependeePortsCompleted" });
  }

  *#run(assignment: Assignment): Task {
    let ending: Ending | undefined;
    try {
      ending = yield* runOperator(assignment);
    } catch (cause) {
      yield* wait(isFatal(cause) ? undefined : this.#errands.drain(cause));
      throw cause;
    }
    const errands = this.#errands.through();
    if (errands) yield errands;
    this.#deadline?.meet();
    this.#assignment = undefined;
    this.#plan.onCompleted?.();
    this.#actor.send({ type: "finished", ending });
  }

  readonly #passGate = (assignment: Assignment): Task | undefined => {
    const answer = this.#plan.gate?.(assignment.state, assignment.dependees);
    if (answer) return this.#waitAtGate(assignment, answer);
    this.#deadline?.start();
  };

  *#waitAtGate(assignment: Assignment, first: ReturnType<Gate>): Task {
    const answer = yield* wait(first);
    if (!answer) return this.#deadline?.start();
    if (answer === "park") {
      this.#actor.send({ type: "park" });
      for (;;) yield SLEEP;
    }
    yield* this.#waitFor(answer);
    yield* this.#passGate(assignment) ?? [];
  }

  *#waitFor({ reason, until }: Wait): Task {
    this.#callOffWait = this.#system.network.wait(until, () => this.#endWait());
    this.#actor.send({ type: "wait", reason });
    while (this.#callOffWait) yield SLEEP;
  }

  #endWait(): void {
    this.#callOffWait?.();
    this.#callOffWait = undefined;
    this.#actor.send({ type: "waited" });
  }

  #timeOut(): void {
    if (!this.#fiber.isHeld) this.fail(this.#deadline?.error);
  }

  #fail(cause: unknown): void {
    const { operator, retry } = this.#plan;
    const skipsTo = cause instanceof RefusedRows ? cause.loop : this.#plan.skipsTo;
    const { state, initialize } = this.#assignment ?? {};
    this.#deadline?.stop();
    this.#errands.abandon(cause);
    const failure = { cause, operator, state, attempts: initialize?.attempt, skipsTo };
    this.#fiber.run(this.#reportFailure(mayRetry(retry, failure) ? failure : giveUp(retry, failure)));
  }

  *#reportFailure(failure: Failure): Task {
    const first = this.#plan.onFailed?.(failure);
    if (first) yield* this.#waitFor(first);
    this.#actor.send({ type: "threw", failure });
  }

  *#letGo(failure: Failure): Task {
    try {
      yield* wait(this.#plan.abandon?.(failure.cause));
    } catch {
      // The failure that led here is the one to report.
    }
    yield* wait(this.#store.pending);
    this.#actor.send({ type: "letGo", failure });
  }
}
