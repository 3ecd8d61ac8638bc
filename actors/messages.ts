// Everything that one actor can say to another.
import type { RecordBatch } from "apache-arrow";
import type { Failure, LoopState } from "./operator.ts";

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

export type { Failure };

/** The cause with which the workers of a region that has parked are abandoned. */
export const PARKED = new DOMException("The work was set aside, and will be begun again", "AbortError");

/** The place between two regions that the controller has come to. */
export interface Boundary {
  /** The index of the region to enter next. */
  readonly position: number;
  /** The state to enter it with, after a jump. */
  readonly reentry: StampedState | undefined;
  /** What ended the iteration, if it is a Loop End's region that is entered by a skip. */
  readonly skipped?: Failure;
  /** The loops, outermost first, of an iteration that has just ended. */
  readonly ended?: readonly string[] | undefined;
  readonly mayCommit: boolean;
}

/** How a Loop End ended an iteration. `jumped` also says that the next state is completely written. */
export type Ending = "jumped" | "exited";

export interface Jump {
  readonly type: "jumpToOperatorRegion";
  readonly loopStart: string;
  /** The iteration that the written state must hold. */
  readonly iteration: number;
}

export interface Enter {
  readonly type: "enter";
  readonly reentry: StampedState | undefined;
  readonly skipped?: Failure | undefined;
  /** The run is out of order, so a region before this one may still need the documents that this one reads last. */
  readonly keepsDocuments?: boolean;
}

export interface Initialize {
  readonly type: "initialize";
  readonly loopStartStateUris: ReadonlyMap<string, string>;
  /** For a Loop Start after a jump: the state that the controller read. */
  readonly reentry: StampedState | undefined;
  /** For a Loop End after a skip: what ended the iteration. */
  readonly skipped: Failure | undefined;
  /** From 1. */
  readonly attempt: number;
  /** With no dependee port in the region there is nothing to wait for, and no `start` follows. */
  readonly startsAtOnce: boolean;
}

type Steering = { readonly type: "pause" } | { readonly type: "resume" };
type Terminate = { readonly type: "terminate" };
type Failed = { readonly type: "failed"; readonly failure: Failure };

export type ClientToController =
  | Steering
  | { readonly type: "step"; readonly loop: string | undefined }
  | { readonly type: "cancel" }
  /** A question that the run has parked on has been answered, or has expired. */
  | { readonly type: "answered" }
  /** Something has changed during a pause, which a store is to keep. */
  | { readonly type: "commit" };

export type ControllerToCoordinator = Enter | Steering | Terminate;

export type CoordinatorToWorker =
  | Initialize
  | { readonly type: "start" }
  | { readonly type: "abandon"; readonly failure: Failure }
  | Steering
  | Terminate;

export type WorkerToCoordinator =
  | { readonly type: "dependeePortsCompleted" }
  | { readonly type: "workerCompleted"; readonly ending: Ending | undefined }
  | { readonly type: "workerAbandoned"; readonly failure: Failure }
  | { readonly type: "workerParked" }
  | Failed;

export type CoordinatorToController =
  | { readonly type: "regionCompleted"; readonly ending: Ending | undefined; readonly next: Boundary }
  | { readonly type: "regionAbandoned"; readonly next: Boundary }
  | { readonly type: "regionParked"; readonly next: Boundary }
  | Failed;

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
