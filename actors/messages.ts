// Everything that one actor can say to another.
import type { RecordBatch } from "apache-arrow";
import type { LoopState } from "./operator.ts";

/** A loop's state in its envelope. These three fields are the columns of a state document. */
export interface StampedState {
  readonly content: LoopState;
  /** How many loops lie between here and the loop it belongs to. */
  readonly loop_counter: number;
  readonly loop_start_id: string;
}

/** What a data channel carries in one run: state frames, outermost loop first, then data, then the end. */
export type Frame =
  | { readonly type: "state"; readonly state: StampedState }
  | { readonly type: "data"; readonly batch: RecordBatch }
  | { readonly type: "endOfChannel" };

export interface Failure {
  readonly cause: unknown;
  readonly operator?: string;
  /** The iteration it happened in. */
  readonly state?: LoopState | undefined;
}

/** How a Loop End ended an iteration. `jumped` also says that the next state is completely written. */
export type Ending = "jumped" | "exited";

export interface Jump {
  readonly type: "jumpToOperatorRegion";
  readonly loopStart: string;
  /** The iteration that the written state must hold. */
  readonly iteration: number;
}

export interface Initialize {
  readonly type: "initialize";
  readonly loopStartStateUris: ReadonlyMap<string, string>;
  /** For a Loop Start after a jump: the state that the controller read. */
  readonly reentry: StampedState | undefined;
  /** With no dependee port in the region there is nothing to wait for, and no `start` follows. */
  readonly startsAtOnce: boolean;
}

type Steering = { readonly type: "pause" } | { readonly type: "resume" };
type Terminate = { readonly type: "terminate" };
type Failed = { readonly type: "failed"; readonly failure: Failure };

export type ClientToController =
  Steering | { readonly type: "step"; readonly loop: string | undefined } | { readonly type: "cancel" };

export type ControllerToCoordinator =
  { readonly type: "enter"; readonly reentry: StampedState | undefined } | Steering | Terminate;

export type CoordinatorToWorker = Initialize | { readonly type: "start" } | Steering | Terminate;

export type WorkerToCoordinator =
  | { readonly type: "dependeePortsCompleted" }
  | { readonly type: "workerCompleted"; readonly ending: Ending | undefined }
  | Failed;

export type CoordinatorToController =
  { readonly type: "regionCompleted"; readonly ending: Ending | undefined } | Failed;

/** Lets a worker go on: a full channel has room again, or the messages it gave way to are through. */
export type Proceed = { readonly type: "proceed" };

/** A direct control message (DCM). It is handled ahead of data and never follows a data edge. */
export type ControlMessage =
  | ClientToController
  | ControllerToCoordinator
  | CoordinatorToWorker
  | WorkerToCoordinator
  | CoordinatorToController
  | Jump
  | Proceed;

export type Message = ControlMessage | Frame;
