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
import type { JobTicket } from "../../journal/shared-job.ts";
import { start } from "../../execution/execution.ts";
import type { Store } from "../../run/storage/store.ts";
import { WorkflowError } from "../../validation/workflow-error.ts";
import { type Server, serverError } from "../find-server.ts";
import { definitionPath, DEFINITIONS, digestOf, ENTRIES, REPORT } from "../layout.ts";
import type { TemporalRunOptions } from "../options.ts";
import type { Submission } from "../protocol.ts";
import { encodeRecord, removeUnder } from "../records.ts";
import { VERSION } from "../workflow/version.ts";
import type { dalsegno } from "../workflow/workflow.ts";
import type { Accepted } from "./accept.ts";
import type { ClientJob } from "./client-job.ts";

interface Link {
  readonly client: Client;
  readonly server: Server;
  readonly files: Files;
  readonly signal: AbortSignal;
  readonly job: ClientJob;
}

export interface Submitted {
  readonly handle: WorkflowHandle;
  readonly attached: boolean;
  readonly wasFinished: boolean;
}

interface Memo {
  readonly store: string;
  readonly definition: string;
  readonly fresh: boolean;
  readonly job?: JobTicket | undefined;
}

export async function submit(
  link: Link,
  accepted: Accepted,
  options: TemporalRunOptions,
): Promise<Submitted> {
  const { client, server, files, signal, job } = link;
  const { commitEvery, fresh = false, resume = false } = options;
  const workflowId = `dalsegno-${digestOf(files.location)}`;
  const definition = digestOf(JSON.stringify(accepted.saved));
  const memo: Memo = { store: files.location, definition, fresh };
  const running = await attach(link, workflowId, memo);
  if (running) return { handle: running, attached: true, wasFinished: false };

  let handle, progress;
  try {
    const ticket = await job.claim();
    if (fresh) await startOver(files, accepted, options);
    // With a journal, it is for a worker to see whether the store's progress is of use.
    progress = ticket ? undefined : (await lastCommit(files)).commit?.progress;
    await files.write(definitionPath(definition), encodeRecord(accepted.saved));
    signal.throwIfAborted();
    const own = { version: VERSION, store: files.location, definition, id: randomUUID() };
    const submission: Submission = { ...own, commitEvery, resume, job: ticket };
    handle = await client.workflow
      .start<typeof dalsegno>("dalsegno", {
        workflowId,
        taskQueue: server.taskQueue,
        args: [submission],
        memo: { ...memo, ...(ticket && { job: ticket }) },
        workflowTaskTimeout: "5s",
      })
      .catch((error: unknown) => {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError))
          throw serverError(server, "submit to", error);
        if (ticket) throw refusal(files, "is in use by another job");
      });
  } catch (error) {
    throw await job.endWith(error as Error, { isRefusal: error instanceof WorkflowError });
  }
  // Another client was quicker.
  if (!handle) return submit(link, accepted, options);

  await removeUnder(files, DEFINITIONS, definitionPath(definition));
  const iterations = progress?.nest.map(({ loop, iteration }) => ({ loop, iteration })) ?? [];
  if (progress && !progress.finished) options.onResume?.({ finished: false, iterations });
  return { handle, attached: false, wasFinished: progress?.finished ?? false };
}

async function attach(
  { client, server, files, job }: Link,
  workflowId: string,
  given: Memo,
): Promise<WorkflowHandle | undefined> {
  const found = await client.workflow
    .getHandle(workflowId)
    .describe()
    .catch((error: unknown) => {
      if (!(error instanceof WorkflowNotFoundError)) throw serverError(server, "submit to", error);
    });
  if (found?.status.name !== "RUNNING") return undefined;
  const memo: Partial<Memo> = found.memo ?? {};
  const other =
    (memo.definition !== given.definition && "of another workflow, or with other options") ||
    (!job.isOf(memo.job) && "of another job, or with another budget") ||
    (found.taskQueue !== server.taskQueue && `on the task queue "${found.taskQueue}"`) ||
    (given.fresh && !memo.fresh && "that --fresh would destroy");
  if (other) {
    const advice = `wait for it, or end it with: temporal workflow terminate --workflow-id ${workflowId}`;
    throw refusal(files, `is in use by a run ${other}; ${advice}`);
  }
  await job.join(memo.job);
  const firstExecutionRunId = found.raw.workflowExecutionInfo?.firstRunId ?? undefined;
  return client.workflow.getHandle(workflowId, undefined, { firstExecutionRunId });
}

/** Here and not on a worker, where a second attempt would start over again. */
async function startOver(
  files: Files,
  { workflow, options }: Accepted,
  { module, operators }: TemporalRunOptions,
): Promise<void> {
  const store: Store = {
    async open(run) {
      const opened = await DurableRun.open(files, run, { fresh: true });
      execution.cancel();
      return opened;
    },
  };
  // It may need secrets and packages that only the workers have.
  const { setup: _, ...rest } = workflow;
  const execution = start(rest, { ...options, module, operators, store });
  await execution.result.catch((error: Error) => {
    if (error.name !== "AbortError") throw error;
  });
  await Promise.all([removeUnder(files, ENTRIES), files.remove(REPORT)]);
}
