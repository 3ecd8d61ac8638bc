// Errors cross threads and Temporal as data, and come out as the errors of a local run.
import { packError, unpackError } from "../lanes/packed-result.ts";
import { RunError, runErrorFrom } from "../run/run-error.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Fault } from "./protocol.ts";

/** These keep a fault far below Temporal's limit on a payload. */
const MAX_CHARACTERS = 8000;
const MAX_PROBLEMS = 20;

export const WORKERS_LOST =
  "one worker after another was lost on the same work, perhaps for lack of memory; running it again resumes it";

export function faultOf(cause: unknown): Fault {
  if (cause instanceof WorkflowError) {
    const problems = cause.problems.slice(0, MAX_PROBLEMS);
    return { problems: problems.map((problem) => ({ ...problem, message: cut(problem.message) })) };
  }
  const error = cause instanceof RunError ? cause : runErrorFrom({ cause });
  const { reason, place } = packError(error);
  return { reason: cut(reason), place: { ...place, code: place.code && cut(place.code) } };
}

export function errorOf(fault: Fault): Error {
  if ("isCancelled" in fault) return new DOMException("The job was cancelled", "AbortError");
  return "problems" in fault ? new WorkflowError(fault.problems) : unpackError(fault);
}

/** A failure outside every operator is the worker's or the store's, and another attempt may not meet it. */
export function isTransient(fault: Fault): boolean {
  return "place" in fault && fault.place.operator === undefined;
}

function cut(text: string): string {
  return text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text;
}
