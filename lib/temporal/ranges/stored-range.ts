// A committed range is one JSON file that names its tables. Loop End must meet each iteration's rows with the
// columns they had, so a range has a table for each schema, and remembers where every batch ends.
import { stat } from "node:fs/promises";
import type { FileNote } from "../../files/file-ledger.ts";
import { eachOf } from "../../iceberg/each-of.ts";
import type { Files } from "../../iceberg/files/files.ts";
import type { StoredTable } from "../../iceberg/table/stored-table.ts";
import type { Warning } from "../../run/events.ts";
import type { PackedError } from "../../lanes/packed-result.ts";
import type { LoopFailure } from "../../run/tally.ts";
import { saveForShow } from "../../snippets/javascript/saved-variables.ts";
import type { Progress } from "../../steps/journal.ts";
import type { Range, RangeDone } from "../protocol.ts";

/** A batch: the next so many rows of one of the range's tables. */
export type Piece = readonly [table: number, rows: number];

export interface StoredIteration {
  readonly rows: readonly Piece[];
  readonly runs: readonly (readonly [string, number])[];
  readonly iterations: readonly (readonly [string, number])[];
  /** Of inner loops. */
  readonly failures?: readonly (readonly [string, readonly LoopFailure[]])[] | undefined;
  readonly skipped?: PackedError | undefined;
  /** The files that it used. Version 1 has only the range's `inputs`. */
  readonly notes?: readonly FileNote[] | undefined;
}

/** Of what each iteration replaces, a range keeps the last. */
export interface Last<Value> {
  readonly id: string;
  readonly iteration: number;
  readonly value: Value;
}

/** What the one iteration of a range waits for: these answers, or with none more budget. It begins again then. */
export interface Waiting {
  /** As saved variables. */
  readonly questions: string;
  readonly tokens: readonly string[];
}

export const FOR_BUDGET: Waiting = { questions: saveForShow({ all: [] }), tokens: [] };

export interface StoredRange extends Range, RangeDone {
  readonly submission: string;
  readonly definition: string;
  /** Of the attempt that made it, if that could write files. */
  readonly rank?: number | undefined;
  readonly tables: readonly StoredTable[];
  /** In order. Iterations that look the same are listed once. */
  readonly steps: readonly (readonly [times: number, iteration: StoredIteration])[];
  readonly listed: readonly Last<StoredTable>[];
  readonly variables: readonly Last<string>[];
  readonly warnings: readonly Warning[];
  readonly calls?: Progress["steps"] | undefined;
  /** The digests of the user's Python modules, by path. */
  readonly modules?: Readonly<Record<string, string>>;
  readonly waiting?: Waiting | undefined;
  /** The files that the body read and did not write, and the folders that it listed, each with its `stampOf`. */
  readonly inputs: readonly (readonly [path: string, stamp: string])[];
}

export async function stampOf(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return `${stats?.size} ${stats?.mtimeMs}`;
}

/** The files of an entry's folder. Its tables are out of reach of the sweep that a store's new owner makes. */
export function filesUnder(files: Files, entry: string): Files {
  const at = (path: string): string => `${entry}/${path}`;
  return {
    location: `${files.location}/${entry}`,
    read: (path) => files.read(at(path)),
    write: (path, bytes, options) => files.write(at(path), bytes, options),
    create: (path, bytes) => files.create(at(path), bytes),
    remove: (path) => files.remove(at(path)),
    async list(folder) {
      const found = [...(await files.list(at(folder)))];
      return new Map(found.map(([path, size]) => [path.slice(at("").length), size]));
    },
  };
}

export function removeTables(files: Files, { tables, listed }: StoredRange): Promise<void> {
  const data = [...tables, ...listed.map(({ value }) => value)].flatMap((table) => table.files);
  return eachOf(data, ({ path }) => files.remove(path));
}
