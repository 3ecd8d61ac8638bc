// What a simulation saw, from outside: at the transport, the store, the operators and XState's inspection.
import type { Message } from "../../actors/messages.ts";
import type { Schedule } from "../../actors/schedule.ts";
import type { Route } from "../../actors/transport.ts";
import type { RunEvent } from "../run/events.ts";
import type { OperatorCall, StoreCall } from "../run/intercept.ts";
import type { Fault } from "./faults.ts";

export type Trace = readonly Observation[];

/** What one actor did, or had done to it. */
export type ActorObservation = { readonly actor: string } & (
  | { readonly type: "sent" | "delivered"; readonly route: Route; readonly message: Message }
  /** Its machine took an event. */
  | { readonly type: "received"; readonly event: { readonly type: string } }
  /** Its machine is in another state, or has stopped. */
  | { readonly type: "changed"; readonly state: string; readonly active: boolean }
  /** A call and its answer have the same `asked`. */
  | ({ readonly type: "storeCalled" | "storeAnswered"; readonly asked: StoreCall } & StoreCall)
  /** Time has passed, up to a timer that it had set. */
  | { readonly type: "timer"; readonly now: number }
  /** The run is over, and a timer of its own is not. */
  | { readonly type: "timerLeft" }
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
  return seen.type === "event" && ["completed", "failed", "cancelled", "parked"].includes(seen.event.type);
}
