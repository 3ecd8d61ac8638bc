// Decides whether a run may use a store, and makes it the owner.
import { removeDraft } from "../../files/drafts.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { CommitLog } from "../commits/commit-log.ts";
import { type Commit, type Fingerprint, pathsOf, type Progress } from "../commits/commit.ts";
import { FencedError } from "../commits/fenced-error.ts";
import { lastCommit } from "../commits/last-commit.ts";
import { livingOwner } from "../commits/ownership.ts";
import { damageError } from "../damage-error.ts";
import { eachOf } from "../each-of.ts";
import { fingerprintIn } from "../earlier-formats/stored-workflow.ts";
import type { Files } from "../files/files.ts";
import { commitNumberOf, COMMITS, TABLES } from "../layout.ts";
import { FRESH, RESUME, type IcebergOptions } from "../options.ts";
import { describeFault } from "../table/read-table.ts";
import { differences } from "./differences.ts";
import { partsIn } from "./file-history.ts";
import type { PythonModules } from "./python-modules.ts";

export interface Claimant {
  readonly run: StoredRun;
  readonly workflow: Fingerprint;
  readonly modules: PythonModules;
  readonly options: IcebergOptions;
  readonly warn: (message: string) => void;
}

export interface Taken {
  readonly commit: Commit | undefined;
  /** A journal has all the work of this commit, which then is only a short cut and never a reason to refuse. */
  readonly isJournaled: boolean;
  /** Only with a journal: the workflow is no longer the commit's. */
  readonly isStale: boolean;
}

/** Gives the commit to go on from, if there is one. A finished store that is in order is only read. */
export async function takeStore(log: CommitLog, claimant: Claimant): Promise<Taken> {
  const { files } = log;
  const { run, options, warn } = claimant;
  for (;;) {
    const last = await lastCommit(files);
    if (last.damage && !options.fresh) throw last.damage;
    const commit = options.fresh ? undefined : last.commit;
    const { progress = null, tables = [] } = commit ?? {};
    const finished = progress?.finished ?? false;
    const owner = last.commit && !options.takeOver && (await livingOwner(files, last.commit.owner));
    if (owner && !finished) throw refusal(files, `is in use by ${owner}`);

    // A run that opens the store again, as on Temporal, goes on from its own commits as any other would.
    const isJournaled =
      run.job !== undefined && (progress === null || ![undefined, run.job.run].includes(progress.run));
    const stored = commit && fingerprintIn(commit, run.graph, claimant.workflow);
    const objection =
      stored && (await objectionTo(stored, progress, claimant, !isJournaled && options.resume === true));
    if (objection && !isJournaled) throw refusal(files, `${objection}${FRESH} starts over`);
    const taken = { commit, isJournaled, isStale: objection !== undefined };
    if (commit && finished && (owner || (await isPublished(files, commit)))) return taken;

    const workflow = stored && (finished || objection) ? stored : claimant.workflow;
    // A damaged store can be started over too.
    const parts =
      options.fresh && last.commit ? await partsIn(files, last.commit, run.directory).catch(() => []) : [];
    try {
      await log.claim(last.number, { workflow, progress, tables });
    } catch (error) {
      // The next round finds out whether whoever was quicker is still there.
      if (error instanceof FencedError) continue;
      if (!finished) throw error;
      warn(`its Iceberg metadata could not be brought up to date. ${(error as Error).message}`);
    }
    await eachOf(parts, removeDraft);
    return taken;
  }
}

export function refusal({ location }: Files, reason: string): WorkflowError {
  return new WorkflowError([{ message: `the store "${location}" ${reason}` }]);
}

export function someOf(items: readonly string[]): string {
  return items.slice(0, 5).join(", ") + (items.length > 5 ? ` and ${items.length - 5} more` : "");
}

/** Why the run cannot go on from this progress, and any way out but starting over. */
async function objectionTo(
  stored: Fingerprint,
  progress: Progress | null,
  { run, workflow: given, modules, warn }: Claimant,
  resume: boolean,
): Promise<string | undefined> {
  const { other, parameters, edited, source } = differences(stored, given, run.options.version !== undefined);
  if (other.length > 0) return `is from another workflow: ${someOf(other)}; `;
  if (parameters.length > 0) return `was made with other parameters: ${someOf(parameters)}; `;
  if (!progress) return undefined;
  const edits = edited.length > 0 ? edited : source;
  const names = someOf([...edits, ...(await modules.adopt(progress.modules))]);
  if (progress.finished && edited.length > 0) return `had finished before ${names} was edited; `;
  if (names && !resume) {
    const effect = progress.finished ? "gives its results all the same" : "goes on with the edits";
    return `was made before ${names} was edited; ${RESUME} ${effect}, and `;
  }
  if (progress.finished && names) warn(`it had finished before ${names} was edited; ${FRESH} runs the edits`);
  if (progress.finished || stored.regions === given.regions) return undefined;
  return stored.mode === given.mode
    ? `was begun with other regions, which "concurrency", "onError", "retry", "timeout", "rate" and the version of dalsegno decide; `
    : `was begun in ${stored.mode} mode, and can only go on with --mode ${stored.mode}; `;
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
export async function requireWhole(files: Files, commit: Commit): Promise<void> {
  const sizes = await files.list(TABLES);
  const faults = commit.tables.flatMap((table) =>
    table.files
      .filter(({ path, bytes }) => sizes.get(path) !== bytes)
      .map((file) => describeFault(table, file, sizes.get(file.path))),
  );
  if (faults.length > 0) throw damageError(files.location, faults);
}
