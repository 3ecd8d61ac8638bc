/**
 * Of all that a client, the workflow and the activities expect of one another. A worker serves runs of its own
 * version and of every earlier one, so workers can be replaced while a run goes on. For that, a change to the
 * commands that the workflow gives must depend on `Submission.version` or on a field that old histories lack.
 * The spec replays a history of each version.
 */
export const VERSION = 3;

/** Why a worker must leave this run to a newer one, if it must. */
export function tooNew({ version = 1 }: { readonly version?: number | undefined }): string | undefined {
  if (version <= VERSION) return undefined;
  return `the run was submitted by a newer dalsegno (version ${version} of its protocol), so upgrade this worker (version ${VERSION})`;
}
