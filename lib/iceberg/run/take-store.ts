// Decides whether a run may use a store, and makes it the owner.
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { CommitLog } from "../commits/commit-log.ts";
import { type Commit, type Fingerprint, pathsOf } from "../commits/commit.ts";
import { FencedError } from "../commits/fenced-error.ts";
import { lastCommit } from "../commits/last-commit.ts";
import { livingOwner } from "../commits/ownership.ts";
import { damageError } from "../damage-error.ts";
import type { Files } from "../files/files.ts";
import { commitNumberOf, COMMITS, TABLES } from "../layout.ts";
import { FRESH, RESUME, type IcebergOptions } from "../options.ts";
import { describeFault } from "../table/read-table.ts";
import { differences } from "./fingerprint.ts";

/** Gives the commit to go on from, if there is one. A finished store that is in order is only read. */
export async function takeStore(
  log: CommitLog,
  workflow: Fingerprint,
  options: IcebergOptions,
  warn: (message: string) => void,
): Promise<Commit | undefined> {
  const { files } = log;
  for (;;) {
    const last = await lastCommit(files);
    if (last.damage && !options.fresh) throw last.damage;
    const commit = options.fresh ? undefined : last.commit;
    const finished = commit?.progress?.finished ?? false;
    const owner = last.commit && !options.takeOver && (await livingOwner(files, last.commit.owner));
    if (owner && !finished) throw refusal(files, `is in use by ${owner}`);
    if (commit) requireSame(files, commit, workflow, options.resume ?? false, warn);
    if (commit && finished && (owner || (await isPublished(files, commit))))
      return requireWhole(files, commit);

    const contents = { workflow, progress: null, tables: [], ...commit, ...(finished ? {} : { workflow }) };
    try {
      await log.claim(last.number, contents);
    } catch (error) {
      // The next round finds out whether whoever was quicker is still there.
      if (error instanceof FencedError) continue;
      if (!finished) throw error;
      warn(`its Iceberg metadata could not be brought up to date. ${(error as Error).message}`);
    }
    return commit && requireWhole(files, commit);
  }
}

export function refusal({ location }: Files, reason: string): WorkflowError {
  return new WorkflowError([{ message: `the store "${location}" ${reason}` }]);
}

export function someOf(items: readonly string[]): string {
  return items.slice(0, 5).join(", ") + (items.length > 5 ? ` and ${items.length - 5} more` : "");
}

function requireSame(
  files: Files,
  { workflow: stored, progress }: Commit,
  given: Fingerprint,
  resume: boolean,
  warn: (message: string) => void,
): void {
  const { other, edited, parameters } = differences(stored, given);
  if (other.length > 0)
    throw refusal(files, `is from another workflow: ${someOf(other)}; ${FRESH} starts over`);
  if (parameters.length > 0) {
    throw refusal(files, `was made with other parameters: ${someOf(parameters)}; ${FRESH} starts over`);
  }
  const names = someOf(edited.map((id) => JSON.stringify(id)));
  if (edited.length > 0 && !resume) {
    const choices = progress?.finished ? "" : `${RESUME} goes on with the edits, and `;
    throw refusal(files, `was made before ${names} was edited; ${choices}${FRESH} starts over`);
  }
  if (progress?.finished) {
    if (edited.length > 0) warn(`it had finished before ${names} was edited; ${FRESH} runs the edits`);
  } else if (progress && stored.regions !== given.regions) {
    const cause =
      stored.mode === given.mode
        ? `with other regions, which "concurrency", "onError", "retry", "timeout", "rate" and the version of dalsegno decide`
        : `in ${stored.mode} mode, and can only go on with --mode ${stored.mode}`;
    throw refusal(files, `was begun ${cause}; ${FRESH} starts over`);
  }
}

async function isPublished(files: Files, commit: Commit): Promise<boolean> {
  const [commits, tables] = await Promise.all([files.list(COMMITS), files.list(TABLES)]);
  return (
    commit.location === files.location &&
    [...commits.keys()].filter(commitNumberOf).length === 1 &&
    pathsOf(commit).every((path) => path.endsWith(".parquet") || tables.get(path))
  );
}

/** Sizes are checked here, before any work is done. Checksums are checked as files are read. */
async function requireWhole(files: Files, commit: Commit): Promise<Commit> {
  const sizes = await files.list(TABLES);
  const faults = commit.tables.flatMap((table) =>
    table.files
      .filter(({ path, bytes }) => sizes.get(path) !== bytes)
      .map((file) => describeFault(table, file, sizes.get(file.path))),
  );
  if (faults.length > 0) throw damageError(files.location, faults);
  return commit;
}
