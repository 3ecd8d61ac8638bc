// What a run and its lane threads say to each other. Rows travel as Arrow buffers, shared or transferred.
import { type RecordBatch, Table, tableToIPC } from "apache-arrow";
import type { FileNote } from "../../files/file-ledger.ts";
import type { RunOptions } from "../options.ts";
import type { Warning } from "../events.ts";
import type { Place } from "../run-error.ts";
import type { Counts } from "../tally.ts";
import { readIpc } from "../../tables/read-ipc.ts";
import { toBatches } from "../../tables/to-batches.ts";
import type { Workflow } from "../../workflow/workflow.ts";

export type Packed = readonly Uint8Array[];

/** An iteration of a loop around the concurrent one. */
export interface PackedIteration {
  readonly loop: string;
  readonly iteration: number;
  readonly table: Packed;
  readonly variables: string;
  readonly changes: string;
}

export interface Open {
  readonly type: "open";
  readonly lane: number;
  readonly loop: string;
  readonly workflow: Workflow;
  readonly options: Pick<RunOptions, "mode" | "python" | "directory">;
  readonly sides: ReadonlyMap<string, Packed>;
  /** Outermost first. */
  readonly around: readonly PackedIteration[];
}

export type ToThread =
  | Open
  | {
      readonly type: "run";
      readonly lane: number;
      readonly iteration: number;
      readonly rows: Packed;
      readonly variables: string;
    }
  | { readonly type: "close"; readonly lane: number }
  | { readonly type: "noted"; readonly id: number; readonly error?: string }
  | { readonly type: "end" };

export interface PackedDone {
  readonly type: "done";
  readonly lane: number;
  readonly rows: Packed;
  readonly listed: ReadonlyMap<string, Packed>;
  readonly counts: Counts;
  readonly variables: ReadonlyMap<string, string>;
}

export type FromThread =
  | PackedDone
  | { readonly type: "failed"; readonly lane: number; readonly reason: string; readonly place: Place }
  | { readonly type: "note"; readonly id: number; readonly note: FileNote }
  | { readonly type: "print"; readonly text: string }
  | { readonly type: "warning"; readonly warning: Warning }
  | { readonly type: "ended" };

export function pack(batches: readonly RecordBatch[]): Uint8Array[] {
  return batches.map((batch) => tableToIPC(new Table(batch)));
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

export function unpack(packed: Packed): RecordBatch[] {
  return packed.flatMap((bytes) => toBatches(new Table(readIpc(bytes))));
}

export function mapValues<K, A, B>(map: ReadonlyMap<K, A>, change: (value: A) => B): Map<K, B> {
  return new Map([...map].map(([key, value]) => [key, change(value)]));
}
