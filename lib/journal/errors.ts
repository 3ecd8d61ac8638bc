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
