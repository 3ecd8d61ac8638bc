// A workflow as the actors see it: regions in the order they run, like bars in a score.
import type { LoopEndOperator, LoopStartOperator, Operator } from "./operator.ts";

export interface Schedule {
  /** A loop's regions stand together, its Loop Start's first and its Loop End's last. */
  readonly regions: readonly RegionPlan[];
  /** From Loop Start id to the state document of its input port, where its next state is written. */
  readonly loopStartStateUris: ReadonlyMap<string, string>;
}

export interface RegionPlan {
  readonly id: string;
  /** The Loop Start ids of the loops around it, outermost first. */
  readonly loops: readonly string[];
  readonly workers: readonly WorkerPlan[];
  /** Documents that nothing reads once the region has completed. */
  readonly releases: readonly string[];
  /** Documents that nothing reads once it has completed without a jump. */
  readonly releasesOnExit: readonly string[];
}

export interface PortDocuments {
  readonly result: string;
  readonly state: string;
}

export interface InputPlan {
  readonly from: string;
  /** Where a materialized link is read. Without them the link is a channel. */
  readonly documents: PortDocuments | undefined;
  readonly dependee: boolean;
  /** It comes from outside the operator's innermost loop. */
  readonly side: boolean;
  /** Its states are not read: the rows are fetched on another operator's behalf. */
  readonly rowsOnly?: boolean;
}

export type Role =
  | { readonly kind: "operator"; readonly operator: Operator }
  | { readonly kind: "loopStart"; readonly operator: LoopStartOperator }
  | { readonly kind: "loopEnd"; readonly operator: LoopEndOperator };

export interface WorkerPlan {
  readonly id: string;
  /** The operator's id. It is the worker's too, unless the operator has several workers. */
  readonly operator: string;
  readonly role: Role;
  /** Whether state frames can arrive: inside a loop, except at an outermost Loop Start. */
  readonly receivesState: boolean;
  readonly inputs: readonly InputPlan[];
  /** Its inputs are the workers of one operator, and give a batch each in turn. */
  readonly takesTurns?: boolean;
  /** Where its output is materialized, if it is. */
  readonly output: PortDocuments | undefined;
  readonly reusesOutputStorageOnReExecution: boolean;
  /** Its output is one of the workflow's, so a loop of no iterations must not empty it. */
  readonly keepsLastRun: boolean;
}
