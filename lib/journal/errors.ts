import type * as v from "valibot";
import { isRecord } from "../validation/is-record.ts";
import { optionProblems } from "../validation/option-problems.ts";
import { WorkflowError } from "../validation/workflow-error.ts";

/** A request that the journal refuses. Nothing has changed. */
export class JobError extends Error {
  override readonly name = "JobError";

  constructor(
    /** `unknown`: no such job, question or flow. `conflict`: not in its present state. `invalid`: never. */
    readonly code: "unknown" | "conflict" | "invalid",
    message: string,
  ) {
    super(message);
  }
}

export function refusal(message: string): WorkflowError {
  return new WorkflowError([{ message }]);
}

/** A misspelt option must not pass for an absent one: `forget` would drop everything. */
export function checkOptions(method: string, entries: v.ObjectEntries, options: unknown): void {
  if (!isRecord(options)) throw new JobError("invalid", `${method}: its options must be an object`);
  const [problem] = optionProblems(method, entries, options);
  if (problem) throw new JobError("invalid", problem.message);
}

export function closedError(journal: string): JobError {
  return new JobError("conflict", `the journal "${journal}" has been closed`);
}
