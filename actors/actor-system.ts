// Names and makes the actors of one schedule, and stops them together.
import { type Actor, type ActorOptions, type AnyActorRef, type AnyStateMachine, createActor } from "xstate";
import type { Failure } from "./messages.ts";
import type { Network } from "./network.ts";
import { rememberTransitions } from "./remember-transitions.ts";
import type { DocumentStore } from "./store.ts";
import { fatal } from "./fatal.ts";

export interface SystemOptions {
  /** The store as one actor sees it, so that a trace can tell who read and who wrote. */
  readonly storeFor: (actor: string) => DocumentStore;
  /** How many frames a data channel holds. */
  readonly channelCapacity?: number | undefined;
  /** Put before every actor's id, to tell apart several sets of actors. */
  readonly prefix?: string | undefined;
  /** A worker's operator has come to wait only for its errands, or no longer does. */
  readonly onRest?: ((worker: string, isAtRest: boolean) => void) | undefined;
  readonly inspect?: ActorOptions<AnyStateMachine>["inspect"];
  /** Whether to remember transitions. By default not under `inspect`, which is owed every microstep. */
  readonly warm?: boolean | undefined;
}

export class ActorSystem {
  /** What a machine threw, if one did. */
  crash: Failure | undefined;
  readonly #actors: AnyActorRef[] = [];

  constructor(
    readonly network: Network,
    readonly options: SystemOptions,
  ) {}

  /** An actor's id. Operators and regions are named apart, so that no operator's id can clash. */
  nameOf(kind: "client" | "controller" | "coordinator" | "worker", id?: string): string {
    return (this.options.prefix ?? "") + (id === undefined ? kind : `${kind}:${id}`);
  }

  spawn<Machine extends AnyStateMachine>(machine: Machine, options: ActorOptions<Machine>): Actor<Machine> {
    const { inspect, warm = !inspect } = this.options;
    const logic = warm ? rememberTransitions(machine, inspect !== undefined) : machine;
    const actor = createActor(logic, (options.parent ? options : { ...options, inspect }) as never);
    actor.subscribe({ error: (cause) => void (this.crash ??= { cause: fatal(cause) }) });
    this.#actors.push(actor);
    return actor;
  }

  stop(): void {
    // XState lets only a parent call `stop`, and the parents have finished; this is the event it would send.
    for (const actor of this.#actors.splice(0)) {
      if (actor.getSnapshot().status === "active") actor.send({ type: "xstate.stop" });
    }
    this.network.close();
  }
}
