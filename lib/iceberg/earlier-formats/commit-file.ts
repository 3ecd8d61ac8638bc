// How the commit files of formats 1 and 2 differ. A store takes the present format with its next commit.
import * as v from "valibot";

const pairs = v.array(v.tuple([v.string(), v.string()]));

/** Formats 1 and 2. */
export const earlierFingerprint = v.object({
  /** Each one's id, shape and editables, with the text of functions in both digests. */
  operators: v.array(v.tuple([v.string(), v.string(), v.string()])),
  outputs: v.array(v.string()),
  mode: v.string(),
  regions: v.string(),
  /** Format 2: each one's value, as JSON. */
  parameters: v.optional(pairs, []),
  /** Format 2: a digest for each operator that has `floats`. Format 1 did not tell 1.0 from 1. */
  floats: v.optional(pairs),
});

/** An owner publishes every table again, so all of a commit's metadata is its owner's. Format 1 does not name it. */
export function publisherOf({ format, owner }: { format: number; owner: string }): string | undefined {
  return format === 1 ? undefined : owner;
}

/** Format 1 has none. A later commit whose format now reads 1 still ends in one. */
export function lacksChecksum(format: number, sha256: unknown): boolean {
  return format === 1 && sha256 === undefined;
}
