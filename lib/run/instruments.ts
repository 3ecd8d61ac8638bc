import type { Role, Schedule } from "../../actors/schedule.ts";
import type { DocumentStore } from "../../actors/store.ts";
import type { Transport } from "../../actors/transport.ts";
import type { Lane, LaneSetup } from "./lanes/lane.ts";
import type { Plan } from "../workflow/plan/plan-graph.ts";
import type { Services } from "./services.ts";

/** Where the simulator, the inspector and Temporal attach to a run. An ordinary run has none, and pays for none. */
export interface Instruments {
  readonly transport?: Transport;
  readonly channelCapacity?: number;
  /** Remember transitions, as a run without an `inspect` observer does, although there is one. */
  readonly warm?: boolean;
  /** A lane waits for this, outside any operator. */
  awaited?(work: PromiseLike<unknown>): void;
  /** The documents as the actor with this id is to see them. */
  wrapDocuments?(documents: DocumentStore, actor: string): DocumentStore;
  wrapRole?(role: Role, operator: string): Role;
  /** A lane to use instead of one of the run's own. Lanes within lanes do not ask. */
  openLane?(setup: LaneSetup): Lane | undefined;
  /** The workflow is accepted, and no actor has started yet. */
  planned?(plan: Plan, services: Services): void;
  /** A set of actors is about to start: the run's own, with no prefix, or one lane of a concurrent loop. */
  scheduled?(schedule: Schedule, prefix: string): void;
}
