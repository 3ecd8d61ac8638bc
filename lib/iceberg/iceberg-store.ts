import type { Store } from "../run/storage/store.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import { lastCommit } from "./commits/last-commit.ts";
import { hasShapeOf } from "./earlier-formats/stored-workflow.ts";
import { openFiles } from "./files/open-files.ts";
import { FRESH, type IcebergOptions, storeProblems } from "./options.ts";
import { DurableRun } from "./run/durable-run.ts";

/** Keeps a run in Iceberg tables, in a folder or under `s3://bucket/prefix`. Running it again resumes it. */
export function icebergStore(location: string | URL, options: IcebergOptions = {}): Store {
  return {
    async open(run) {
      const problems = storeProblems(location, options);
      if (problems.length > 0) throw new WorkflowError(problems);
      const durable = await DurableRun.open(
        await openFiles(location, options.s3, run.cancelled),
        run,
        options,
      );
      if (durable.finished)
        durable.warn(`it has finished already, so these are its results; ${FRESH} runs it again`);
      return durable;
    },
    async held() {
      if (storeProblems(location, options).length > 0 || options.fresh) return undefined;
      const { commit } = await lastCommit(await openFiles(location, options.s3));
      if (!commit) return undefined;
      const imported = "version" in commit.workflow ? commit.workflow.imported : undefined;
      return { imported, hasShapeOf: (graph) => hasShapeOf(commit, graph) };
    },
  };
}
