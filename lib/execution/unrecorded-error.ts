import { messageOf } from "../validation/message-of.ts";

/** A journal could not end the job of a run that has completed. The run's work stands, as it does in a store. */
export class UnrecordedError extends Error {
  constructor(job: string, cause: unknown) {
    const done = "the run has completed, and any files are written";
    super(`${done}, but the job ${JSON.stringify(job)} may not show it: ${messageOf(cause)}`, { cause });
  }
}
