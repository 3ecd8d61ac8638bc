import type { AnyActorRef, AnyStateMachine } from "xstate";
import type { Network } from "./network.ts";
import type { Schedule } from "./schedule.ts";
import type { DocumentStore } from "./store.ts";

/** What the actors of one run share. */
export interface Runtime {
  readonly schedule: Schedule;
  readonly network: Network;
  /** How many frames a data channel holds. */
  readonly channelCapacity: number;
  /** The store as one actor sees it, so that a trace can tell who read and who wrote. */
  storeFor(actor: string): DocumentStore;
  /** An actor's id. Operators and regions are named apart, so that no operator's id can clash. */
  nameOf(kind: "controller" | "coordinator" | "worker", id?: string): string;
  /** The machine for an actor that is run again and again. */
  warm<Machine extends AnyStateMachine>(machine: Machine): Machine;
  /** Takes an actor to stop when the run is over. */
  adopt(actor: AnyActorRef): void;
}
