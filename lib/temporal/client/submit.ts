// A store has one Temporal workflow at a time, whose id follows from the store's location.
import { randomUUID } from "node:crypto";
import {
  type Client,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from "@temporalio/client";
import { lastCommit } from "../../iceberg/commits/last-commit.ts";
import type { Files } from "../../iceberg/files/files.ts";
import { DurableRun } from "../../iceberg/run/durable-run.ts";
import { refusal } from "../../iceberg/run/take-store.ts";
import { start } from "../../execution/execution.ts";
import type { Store } from "../../run/storage/store.ts";
import { type Server, serverError } from "../find-server.ts";
import { definitionPath, DEFINITIONS, digestOf, ENTRIES, REPORT } from "../layout.ts";
import type { TemporalRunOptions } from "../options.ts";
import type { Submission } from "../protocol.ts";
import { encodeRecord, removeUnder } from "../records.ts";
import { VERSION } from "../workflow/version.ts";
import type { dalsegno } from "../workflow/workflow.ts";
import type { Accepted } from "./accept.ts";

interface Link {
  readonly client: Client;
  readonly server: Server;
  readonly files: Files;
  readonly signal: AbortSignal;
}

export interface Submitted {
  readonly handle: WorkflowHandle;
  readonly attached: boolean;
  readonly wasFinished: boolean;
}

export async function submit(
  link: Link,
  accepted: Accepted,
  options: TemporalRunOptions,
): Promise<Submitted> {
  const { client, server, files, signal } = link;
  const { commitEvery, fresh = false, resume = false } = options;
  const workflowId = `dalsegno-${digestOf(files.location)}`;
  const definition = digestOf(JSON.stringify(accepted.saved));
  const memo = { store: files.location, definition, fresh };
  const running = await attach(link, workflowId, memo);
  if (running) return { handle: running, attached: true, wasFinished: false };

  if (fresh) await startOver(files, accepted);
  const progress = (await lastCommit(files)).commit?.progress;
  await files.write(definitionPath(definition), encodeRecord(accepted.saved));
  signal.throwIfAborted();
  const submission: Submission = {
    version: VERSION,
    store: files.location,
    definition,
    id: randomUUID(),
    commitEvery,
    resume,
  };
  const handle = await client.workflow
    .start<typeof dalsegno>("dalsegno", {
      workflowId,
      taskQueue: server.taskQueue,
      args: [submission],
      memo,
      workflowTaskTimeout: "5s",
    })
    .catch((error: unknown) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError))
        throw serverError(server, "submit to", error);
    });
  // Another client was quicker.
  if (!handle) return submit(link, accepted, options);

  await removeUnder(files, DEFINITIONS, definitionPath(definition));
  const iterations = progress?.nest.map(({ loop, iteration }) => ({ loop, iteration })) ?? [];
  if (progress && !progress.finished) options.onResume?.({ finished: false, iterations });
  return { handle, attached: false, wasFinished: progress?.finished ?? false };
}

async function attach(
  { client, server, files }: Link,
  workflowId: string,
  given: { readonly definition: string; readonly fresh: boolean },
): Promise<WorkflowHandle | undefined> {
  const found = await client.workflow
    .getHandle(workflowId)
    .describe()
    .catch((error: unknown) => {
      if (!(error instanceof WorkflowNotFoundError)) throw serverError(server, "submit to", error);
    });
  if (found?.status.name !== "RUNNING") return undefined;
  const other =
    (found.memo?.["definition"] !== given.definition && "of another workflow, or with other options") ||
    (found.taskQueue !== server.taskQueue && `on the task queue "${found.taskQueue}"`) ||
    (given.fresh && !found.memo?.["fresh"] && "that --fresh would destroy");
  if (other) {
    const advice = `wait for it, or end it with: temporal workflow terminate --workflow-id ${workflowId}`;
    throw refusal(files, `is in use by a run ${other}; ${advice}`);
  }
  const firstExecutionRunId = found.raw.workflowExecutionInfo?.firstRunId ?? undefined;
  return client.workflow.getHandle(workflowId, undefined, { firstExecutionRunId });
}

/** Here and not on a worker, where a second attempt would start over again. */
async function startOver(files: Files, { workflow, options }: Accepted): Promise<void> {
  const store: Store = {
    async open(run) {
      const opened = await DurableRun.open(files, run, { fresh: true });
      execution.cancel();
      return opened;
    },
  };
  const execution = start(workflow, { ...options, store });
  await execution.result.catch((error: Error) => {
    if (error.name !== "AbortError") throw error;
  });
  await Promise.all([removeUnder(files, ENTRIES), files.remove(REPORT)]);
}
