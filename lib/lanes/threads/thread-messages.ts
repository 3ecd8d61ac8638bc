// What a run and its lane threads ask of each other. Rows travel as Arrow buffers.
import { type RecordBatch, Table, tableToIPC } from "apache-arrow";
import type { FileNote } from "../../files/file-ledger.ts";
import type { Ledger } from "../../steps/ledger.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import type { RunEvent } from "../../run/events.ts";
import type { LanesSetup, Parked } from "../lane.ts";
import type { Packed, PackedError, PackedResult } from "../packed-result.ts";
import type { RunOptions } from "../../run/options.ts";
import type { Asking } from "../../run/questions/asking.ts";

/** An iteration of a loop around the concurrent one. */
export interface PackedIteration {
  readonly loop: string;
  readonly iteration: number;
  readonly table: Packed;
  readonly variables: string;
  readonly changes: string;
}

export interface Opening extends Omit<LanesSetup, "sides" | "outer"> {
  readonly workflow: Workflow;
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
}

/** The methods of an entry's lanes, with its number in the run. */
export interface OfThread {
  open(entry: number, opening: Opening): void;
  run(entry: number, input: PackedInput): Promise<PackedResult>;
  check(entry: number): Promise<number>;
  pause(entry: number): Promise<void>;
  resume(entry: number): Promise<void>;
  cancelAfter(entry: number, iteration: number): Promise<void>;
  close(entry: number): Promise<void>;
  /** Forgets the run. */
  end(): Promise<void>;
}

export type PackedEvent =
  RunEvent | (Omit<RunEvent & { type: "attemptEnded" }, "error"> & { readonly packedError: PackedError });

/** What a run decides in one place for all its lanes. */
export interface OfRun extends Ledger {
  note(note: FileNote): Promise<void>;
  /** Gives `park`, or the answer as saved variables. */
  ask(question: Omit<Asking, "rows">, rows: string): Promise<string>;
  tell(event: PackedEvent): void;
  print(text: string): void;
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
