import type { Role, Schedule } from "../../actors/schedule.ts";
import type { DocumentStore } from "../../actors/store.ts";
import type { Plan } from "../workflow/plan/plan-graph.ts";
import type { Iteration, IterationPath } from "./loops/iteration.ts";

/** How the simulator and the inspector see into a run. An ordinary run has none, and pays for none. */
export interface Watcher {
  /** A lane waits for this, outside any operator. */
  awaited?(work: PromiseLike<unknown>): void;
  /** The documents as the actor with this id is to see them. */
  wrapDocuments?(documents: DocumentStore, actor: string): DocumentStore;
  wrapRole?(role: Role, operator: string): Role;
  /** One attempt of a step, under the actor with this id. */
  wrapCall?<T>(worker: string, work: () => Promise<T>): PromiseLike<T>;
  /** A breakpoint holds back this failure, which the actors report only once the run goes on. */
  heldFailure?(operator: string, iterations: IterationPath, cause: unknown): void;
  /** The workflow is accepted, and no actor has started yet. */
  planned?(plan: Plan): void;
  /** A set of actors is about to start: the run's own, with no prefix, or a lane, with its `first` iteration. */
  scheduled?(schedule: Schedule, prefix: string, first?: Iteration): void;
}
