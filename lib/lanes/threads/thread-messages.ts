// What a run asks of its lane threads. Rows travel as Arrow buffers.
import { type RecordBatch, Table, tableToIPC } from "apache-arrow";
import type { RunOptions } from "../../run/options.ts";
import type { Stops } from "../../run/steering/breakpoints.ts";
import type { Problem } from "../../validation/workflow-error.ts";
import type { OfLanes, OfRun } from "../channel/channel.ts";
import type { LanesSetup, Parked } from "../lane.ts";
import type { SentWorkflow } from "../module/send-workflow.ts";
import type { Packed, PackedResult } from "../packed-result.ts";

/** An iteration of a loop around the concurrent one. */
export interface PackedIteration {
  readonly loop: string;
  readonly iteration: number;
  readonly table: Packed;
  readonly variables: string;
  readonly changes: string;
}

export interface Opening {
  readonly setup: Omit<LanesSetup, "sides" | "outer">;
  readonly workflow: SentWorkflow;
  readonly hasJournal: boolean;
  readonly options: Pick<RunOptions, "mode" | "python" | "directory">;
  /** As saved variables. */
  readonly parameters: string;
  readonly sides: ReadonlyMap<string, Packed>;
  /** Outermost first. */
  readonly around: readonly PackedIteration[];
}

export interface PackedInput {
  readonly iteration: number;
  readonly rows: Packed;
  readonly variables: string;
  readonly from: Parked | undefined;
  /** Whether anybody listens to the run's events. */
  readonly isObserved: boolean;
}

export interface OfThreadsRun extends OfRun {
  /** Asked only after the thread has imported the module, since one that starts its own run never finishes loading. */
  foreignCode(loop: string): Promise<Problem[]>;
}

/** The methods of an entry's lanes, with its number in the run. */
export interface OfThread extends OfLanes {
  open(entry: number, opening: Opening): void;
  run(entry: number, input: PackedInput): Promise<PackedResult>;
  check(entry: number): Promise<number>;
  pause(entry: number): Promise<void>;
  resume(entry: number): Promise<void>;
  cancelAfter(entry: number, iteration: number): Promise<void>;
  close(entry: number): Promise<void>;
  stopAt(stops: Stops): void;
  /** Forgets the run. */
  end(): Promise<void>;
}

const shared = new WeakMap<RecordBatch, Uint8Array>();

/** Packs each batch once, however many threads and iterations read it. */
export function share(batches: readonly RecordBatch[]): Packed {
  return batches.map((batch) => {
    const known = shared.get(batch);
    if (known) return known;
    const bytes = tableToIPC(new Table(batch));
    const copy = new Uint8Array(new SharedArrayBuffer(bytes.length));
    copy.set(bytes);
    shared.set(batch, copy);
    return copy;
  });
}

/** The thread has nothing left to do that could end by itself, after this many messages. */
export interface Idle {
  readonly received: number;
}

/** Set on `globalThis` in a lane thread, where every copy of this library finds it. */
export const IS_LANE_THREAD = Symbol.for("dalsegno.isLaneThread");
