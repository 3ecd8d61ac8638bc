// What a simulation saw, from outside: at the transport, the store, the operators and XState's inspection.
import type { RecordBatch } from "apache-arrow";
import type { Message, StampedState } from "../../actors/messages.ts";
import type { LoopState } from "../../actors/operator.ts";
import type { Schedule } from "../../actors/schedule.ts";
import type { Route } from "../../actors/transport.ts";
import type { RunEvent } from "../run/events.ts";
import type { Fault } from "./faults.ts";

export type Trace = readonly Observation[];

export interface StoreCall {
  readonly call: "create" | "append" | "read" | "readWhole" | "writeState" | "readState" | "release";
  readonly uri: string;
  /** The rows of a state document: those written, or those that were read. */
  readonly states?: readonly StampedState[];
}

export interface OperatorCall {
  readonly call: "open" | "batch" | "finish" | "enter" | "output" | "advance";
  readonly state?: LoopState | undefined;
  readonly batch?: RecordBatch;
  readonly port?: number;
}

/** What one actor did, or had done to it. */
export type ActorObservation = { readonly actor: string } & (
  | { readonly type: "sent" | "delivered"; readonly route: Route; readonly message: Message }
  /** Its machine took an event. */
  | { readonly type: "received"; readonly event: { readonly type: string } }
  /** Its machine is in another state, or has stopped. */
  | { readonly type: "changed"; readonly state: string; readonly active: boolean }
  | ({ readonly type: "storeCalled" | "storeAnswered" } & StoreCall)
  | ({ readonly type: "operatorCalled" } & OperatorCall)
);

export type Observation =
  | ActorObservation
  | { readonly type: "planned"; readonly outputs: readonly string[]; readonly channelCapacity: number }
  /** A set of actors begins: the run's own, with no prefix, or a lane of a concurrent loop. */
  | { readonly type: "scheduled"; readonly schedule: Schedule; readonly prefix: string }
  | { readonly type: "injected"; readonly fault: Fault }
  | { readonly type: "event"; readonly event: RunEvent }
  | { readonly type: "eventsCompleted" | "storeClosed" }
  /** The simulator stopped waiting for the run to end. */
  | { readonly type: "gaveUp"; readonly reason: string };

export function isEnding(seen: Observation): boolean {
  return seen.type === "event" && ["completed", "failed", "cancelled"].includes(seen.event.type);
}
