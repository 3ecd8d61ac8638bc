// A workflow as the actors see it: regions in the order they run, like bars in a score.
import type { RecordBatch } from "apache-arrow";
import type { Awaitable } from "./awaitable.ts";
import type { Failure, LoopEndOperator, LoopStartOperator, LoopState, Operator } from "./operator.ts";
import type { Retry } from "./retry.ts";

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
  /** It only asks a question, and has no timeout. */
  readonly cannotFail?: boolean;
}

export interface PortDocuments {
  readonly result: string;
  readonly state: string;
  /** Where a Loop End keeps the rows of skipped iterations, if anything reads them. */
  readonly failures?: string;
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

/** A time in which a worker does nothing. It neither holds up a pause nor counts as a stall. */
export interface Wait {
  readonly reason: string;
  /** Milliseconds on the run's clock, or a promise to settle. */
  readonly until: number | PromiseLike<unknown>;
}

/** Asked before an operator begins, and again after each wait. After `park` its region runs again later. */
export type Gate = (
  state: LoopState | undefined,
  dependees: readonly (readonly RecordBatch[])[],
) => Awaitable<Wait | "park" | undefined>;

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
  readonly retry?: Retry | undefined;
  /** Of each attempt, in milliseconds. */
  readonly timeout?: number | undefined;
  /** The nearest loop around it that skips a failed iteration. For a loop's own ends, that is another loop. */
  readonly skipsTo?: string | undefined;
  /** What a Loop End reads after a skip: its Loop Start's documents, and the states of the body's side inputs. */
  readonly inputsOnSkip?: readonly (InputPlan & { readonly documents: PortDocuments })[];
  /** Outputs inside a loop that skips. Its Loop Start copies them aside, and its Loop End puts them back after a skip. */
  readonly backups?: readonly { readonly uri: string; readonly backup: string }[];
  readonly gate?: Gate | undefined;
  readonly onCompleted?: (() => void) | undefined;
  /** The failure is reported after the wait that this gives. */
  readonly onFailed?: ((failure: Failure) => Wait | undefined) | undefined;
  /** The region's attempt has failed, and the run goes on: let go of what is held. */
  readonly abandon?: ((cause: unknown) => Awaitable<void>) | undefined;
}
