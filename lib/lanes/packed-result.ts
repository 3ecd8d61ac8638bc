// What a lane made, as plain data for another thread or a store.
import { type RecordBatch, Table, tableToIPC } from "apache-arrow";
import { restoreVariables, saveForShow } from "../snippets/javascript/saved-variables.ts";
import { readIpc } from "../tables/read-ipc.ts";
import { toBatches } from "../tables/to-batches.ts";
import { type Place, RunError } from "../run/run-error.ts";
import type { Relayed } from "../run/streams.ts";
import type { Counts } from "../run/tally.ts";
import type { LaneResult, Parked } from "./lane.ts";

export type Packed = readonly Uint8Array[];

/** A `RunError` without its cause. */
export interface PackedError {
  readonly reason: string;
  readonly place: Place;
}

export type PackedStreamed = Omit<Relayed, "rows"> & { readonly rows: Packed };

interface PackedCounted {
  readonly counts: Counts;
  readonly variables: ReadonlyMap<string, string>;
  readonly streamed?: readonly PackedStreamed[] | undefined;
}

export type PackedResult =
  | Parked
  | (PackedCounted & { readonly status: "failed"; readonly error: PackedError })
  | (PackedCounted & {
      readonly status: "done";
      readonly rows: Packed;
      readonly listed: ReadonlyMap<string, Packed>;
      readonly skipped: PackedError | undefined;
    });

export function packResult(result: LaneResult): PackedResult {
  if (result.status === "parked") return result;
  const variables = mapValues(result.variables, saveForShow);
  const streamed = result.streamed?.map(packStreamed);
  if (result.status === "failed") return { ...result, variables, streamed, error: packError(result.error) };
  const { rows, listed, skipped } = result;
  return {
    ...result,
    variables,
    streamed,
    rows: pack(rows),
    listed: mapValues(listed, pack),
    skipped: skipped && packError(skipped),
  };
}

export function unpackResult(result: PackedResult): LaneResult {
  if (result.status === "parked") return result;
  const variables = mapValues(result.variables, restoreVariables);
  const streamed = result.streamed?.map(unpackStreamed);
  if (result.status === "failed") return { ...result, variables, streamed, error: unpackError(result.error) };
  const { rows, listed, skipped } = result;
  return {
    ...result,
    variables,
    streamed,
    rows: unpack(rows),
    listed: mapValues(listed, unpack),
    skipped: skipped && unpackError(skipped),
  };
}

export function packStreamed(streamed: Relayed): PackedStreamed {
  return { ...streamed, rows: pack(streamed.rows) };
}

export function unpackStreamed(streamed: PackedStreamed): Relayed {
  return { ...streamed, rows: unpack(streamed.rows) };
}

export function packError(error: RunError): PackedError {
  const { reason, operator, snippet, line, code, iterations, attempts, row, step } = error;
  return { reason, place: { operator, snippet, line, code, iterations, attempts, row, step } };
}

export function unpackError({ reason, place }: PackedError): RunError {
  return new RunError(reason, place);
}

export function pack(batches: readonly RecordBatch[]): Uint8Array[] {
  return batches.map((batch) => tableToIPC(new Table(batch)));
}

export function unpack(packed: Packed): RecordBatch[] {
  return packed.flatMap((bytes) => toBatches(new Table(readIpc(bytes))));
}

export function mapValues<K, A, B>(map: ReadonlyMap<K, A>, change: (value: A) => B): Map<K, B> {
  return new Map([...map].map(([key, value]) => [key, change(value)]));
}
