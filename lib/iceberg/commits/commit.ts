// A commit is one JSON file, and the one with the highest number is all that counts in a store.
import { createHash } from "node:crypto";
import * as v from "valibot";
import { earlierFingerprint, publisherOf } from "../earlier-formats/commit-file.ts";
import { metadataPaths } from "../layout.ts";
import { storedTable } from "../table/stored-table.ts";

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
// Lists of pairs, since an operator's id may be any text.
const counts = v.array(v.tuple([v.string(), count]));

const pairs = v.array(v.tuple([v.string(), v.string()]));

const fingerprint = v.object({
  /** Digests of what each is, of what `--resume` allows to be edited, and of its functions' text. */
  operators: v.array(
    v.object({ id: v.string(), shape: v.string(), editables: v.string(), functions: v.string() }),
  ),
  setup: v.string(),
  version: pairs,
  outputs: v.array(v.string()),
  mode: v.string(),
  /** A digest of the regions, which give a position its meaning. */
  regions: v.string(),
  /** The name and a digest of each that is not secret. */
  parameters: pairs,
  imported: v.optional(v.object({ origin: v.string(), definition: v.string() })),
});

/** One iteration of a loop. */
export const savedIteration = v.object({
  iteration: count,
  /** How many of its entry were skipped before it. */
  skipped: v.optional(count),
  /** What state hooks have changed in it: the values as saved variables, and who changed each. */
  changes: v.optional(
    v.object({ values: v.string(), by: v.array(v.tuple([v.string(), v.array(v.string())])) }),
  ),
});

/** The loops under way, outermost first. */
const nest = v.array(v.object({ loop: v.string(), ...savedIteration.entries }));

/** The entries of an undo log that the commit covers. Any other that is still there is to be undone. */
const settled = v.object({ log: v.string(), numbers: v.array(count) });

/** What an `input` operator took. Unless that is the `whole`, nothing needed the rest. */
const takenInput = v.object({ id: v.string(), rows: count, whole: v.boolean(), sha256: v.string() });

const progress = v.object({
  finished: v.boolean(),
  /** The index of the region to enter next. */
  position: count,
  /** Whether that is a jump back to the start of the innermost loop. */
  jumped: v.boolean(),
  /** Where else the run stands while questions wait, and the later regions that have run. */
  aside: v.optional(v.array(v.object({ position: count, jumped: v.boolean(), nest }))),
  done: v.optional(v.array(count)),
  nest,
  runs: counts,
  iterations: counts,
  settled: v.optional(settled),
  inputs: v.optional(v.array(takenInput), []),
  /** Python's global random generators, if a snippet seeds them. */
  generators: v.optional(v.string()),
  /** The path and digest of each of the user's Python modules. */
  modules: v.optional(pairs),
  /** With a journal, its name for this run. */
  run: v.optional(v.string()),
});

export const commit = v.object({
  format: count,
  number: count,
  /** Milliseconds since 1970. */
  time: count,
  owner: v.pipe(v.string(), v.uuid()),
  /** Where the store was. Iceberg's metadata holds absolute paths, and is written again after a move. */
  location: v.string(),
  workflow: v.union([fingerprint, earlierFingerprint]),
  /** Null before the first checkpoint. */
  progress: v.nullable(progress),
  /** A table's version is the number of the commit that published it. */
  tables: v.array(v.object({ ...storedTable.entries, version: count })),
});

export type Commit = v.InferOutput<typeof commit>;
export type Fingerprint = v.InferOutput<typeof fingerprint>;
export type Progress = v.InferOutput<typeof progress>;
export type Settled = v.InferOutput<typeof settled>;
export type TakenInput = v.InferOutput<typeof takenInput>;
export type SavedIteration = v.InferOutput<typeof savedIteration>;

/** The file's last key, `sha256`, is this of all the others. */
export function checksumOf(others: object): string {
  return createHash("sha256").update(JSON.stringify(others)).digest("hex");
}

/** Every file of a commit's tables. */
export function pathsOf(of: Commit): string[] {
  return of.tables.flatMap(({ name, version, files }) => [
    ...files.map(({ path }) => path),
    ...Object.values(metadataPaths(name, version, publisherOf(of))),
  ]);
}
