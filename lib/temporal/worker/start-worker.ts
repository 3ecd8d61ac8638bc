import { WorkflowError } from "../../validation/workflow-error.ts";
import { loadSdk } from "../load-sdk.ts";
import { workerProblems } from "../option-problems.ts";
import type { WorkerOptions } from "../options.ts";

export interface TemporalWorker {
  readonly address: string;
  readonly namespace: string;
  readonly taskQueue: string;
  readonly slots: number;
  /** Resolves after `stop`, and rejects if the worker fails. */
  readonly stopped: Promise<void>;
  /** Hands what is running back to Temporal, for another worker. */
  readonly stop: () => Promise<void>;
}

/** Takes runs from a task queue until it is stopped. Whoever can submit to that queue can run code here. */
export async function startWorker(options: WorkerOptions = {}): Promise<TemporalWorker> {
  const problems = workerProblems(options);
  if (problems.length > 0) throw new WorkflowError(problems);
  const { poll } = await loadSdk(import("./poll.ts"));
  return poll(options);
}
